/* pprof2csg: profiles or graphs in, one merged graph out. */
#include "base/memory.h"
#include "base/real.h"
#include "cli.h"
#include "io/output.h"
#include "merge.h"

static const char usage[] =
	"usage: pprof2csg [-o OUT] [OPTIONS] [FILE...]\n"
	"Merge profiles and graphs into one context graph.\n"
	"\n"
	"  -o, --output OUT           write OUT, not stdout; compressed if it ends in .zst\n"
	"  -T, --files-from LIST      also read the files in LIST: lines, or NUL after each\n"
	"  --from FORMAT              the format of the input, if its content does not tell\n"
	"  --skip-bad                 skip and count malformed lines of text\n"
	"  --label KEY[=REGEX]        keep only the samples with this label\n"
	"  --drop-label KEY[=REGEX]   leave out the samples with this label\n"
	"  --label-root KEY           put a frame KEY=VALUE at the root of each stack\n"
	"  --binary FILE              name a pprof's bare addresses from this binary\n"
	"  --no-symbolize             open no binary for them, not even at the recorded path\n"
	"  --scale FACTOR             multiply each input by FACTOR\n"
	"  --normalize TOTAL          scale each input so that its default column sums to TOTAL\n"
	"  --prune PERCENT            replace contexts lighter than this by a frame [pruned]\n"
	"\n"
	"A FILE is pprof, perf.data, perf script text, a graph, folded stacks, or from DTrace,\n"
	"bpftrace, gdb, macOS sample or Spinel; or timed scopes, in an evobench log or a Chrome\n"
	"trace. It may be plain, gzip or zstd. No FILE, or -, is stdin.\n"
	"A FORMAT is pprof, perf.data, perf-script, graph, folded, folded-plain, dtrace,\n"
	"bpftrace, gdb, sample, spinel, evobench or trace.\n";

enum {
	OPTION_FROM = OPTION_OWN,
	OPTION_SKIP_BAD,
	OPTION_LABEL,
	OPTION_DROP_LABEL,
	OPTION_LABEL_ROOT,
	OPTION_BINARY,
	OPTION_NO_SYMBOLIZE,
	OPTION_SCALE,
	OPTION_NORMALIZE,
	OPTION_PRUNE,
};

/* A factor is kept as so many parts of one, so that every host scales alike. */
#define FACTOR_PARTS 1000000000

struct options {
	const char *output;
	VEC(const char *) lists;
};

static struct ratio parse_factor(const char *text)
{
	double factor = cli_real("--scale", text, -FACTOR_PARTS, FACTOR_PARTS);
	struct ratio ratio = { real_round(factor * FACTOR_PARTS), FACTOR_PARTS };

	if (ratio.numerator == 0)
		cli_usage_error("--scale %s would leave nothing", text);
	return ratio;
}

static int take_option(int option, struct options *options, struct merge *m, struct diag *diag)
{
	switch (option) {
	case 'o':
		options->output = optarg;
		return 0;
	case 'T':
		return vec_push(&options->lists, optarg, diag);
	case OPTION_FROM:
		return (m->read.from = format_named(optarg, diag)) ? 0 : -1;
	case OPTION_SKIP_BAD:
		m->read.skip_bad = true;
		return 0;
	case OPTION_LABEL:
		return label_filter_add_rule(&m->labels, LABEL_KEEP, optarg, diag);
	case OPTION_DROP_LABEL:
		return label_filter_add_rule(&m->labels, LABEL_DROP, optarg, diag);
	case OPTION_LABEL_ROOT:
		return label_filter_add_rule(&m->labels, LABEL_ROOT, optarg, diag);
	case OPTION_BINARY:
		return shelf_add(&m->binaries, optarg, diag);
	case OPTION_NO_SYMBOLIZE:
		m->read.binaries = NULL;
		return 0;
	case OPTION_SCALE:
		m->scale = parse_factor(optarg);
		return 0;
	case OPTION_NORMALIZE:
		m->normal_total = (int64_t)cli_number("--normalize", optarg, 1, INT64_MAX);
		return 0;
	default:
		m->prune_percent = cli_real("--prune", optarg, 0, 100);
		return 0;
	}
}

static int parse_options(int argc, char **argv, struct options *options, struct merge *m,
			 struct diag *diag)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "files-from", required_argument, NULL, 'T' },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "skip-bad", no_argument, NULL, OPTION_SKIP_BAD },
		{ "label", required_argument, NULL, OPTION_LABEL },
		{ "drop-label", required_argument, NULL, OPTION_DROP_LABEL },
		{ "label-root", required_argument, NULL, OPTION_LABEL_ROOT },
		{ "binary", required_argument, NULL, OPTION_BINARY },
		{ "no-symbolize", no_argument, NULL, OPTION_NO_SYMBOLIZE },
		{ "scale", required_argument, NULL, OPTION_SCALE },
		{ "normalize", required_argument, NULL, OPTION_NORMALIZE },
		{ "prune", required_argument, NULL, OPTION_PRUNE },
		CLI_OPTIONS_END,
	};

	for (int option; (option = cli_option(argc, argv, "o:T:", table)) != -1;)
		if (take_option(option, options, m, diag) < 0)
			return -1;
	if (m->scale.denominator != 0 && m->normal_total != 0)
		cli_usage_error("--scale and --normalize exclude each other");
	if (!m->read.binaries && m->binaries.binaries.len > 0)
		cli_usage_error("--binary and --no-symbolize exclude each other");
	return 0;
}

static int convert(char *const *paths, size_t count, const struct options *options, struct merge *m,
		   struct diag *diag)
{
	if (output_check(options->output, OUTPUT_BINARY, diag) < 0 ||
	    graph_builder_init(&m->sum, diag) < 0 ||
	    (count == 0 && options->lists.len == 0 && merge_file(m, "-", diag) < 0))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (merge_file(m, paths[i], diag) < 0)
			return -1;
	for (size_t i = 0; i < options->lists.len; i++)
		if (merge_list(m, options->lists.at[i], diag) < 0)
			return -1;
	return merge_save(m, options->output, diag);
}

int main(int argc, char **argv)
{
	struct merge merge = { .read.binaries = &merge.binaries };
	struct options options = { 0 };
	struct diag diag;
	int rc;

	cli_start("pprof2csg", usage, &diag);
	memory_prefer_huge_heap();
	rc = parse_options(argc, argv, &options, &merge, &diag);
	if (rc == 0)
		rc = convert(argv + optind, (size_t)(argc - optind), &options, &merge, &diag);
	merge_free(&merge);
	vec_free(&options.lists);
	return cli_finish(rc, &diag);
}
