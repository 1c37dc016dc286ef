/* pprof2csg: profiles or graphs in, one merged graph out. */
#include <malloc.h>

#include "cli.h"
#include "formats/formats.h"
#include "graph/builder.h"

static const char usage[] =
	"usage: pprof2csg [-o OUT] [--from FORMAT] [--skip-bad] [FILE...]\n"
	"Merge profiles and graphs into one context graph.\n"
	"\n"
	"  -o, --output OUT  write OUT, not stdout; compressed if it ends in .zst\n"
	"  --from FORMAT     the format of the input, if its content does not tell\n"
	"  --skip-bad        skip and count malformed lines of text\n"
	"\n"
	"A FILE is pprof, perf.data, perf script text, a graph, folded stacks, or from DTrace,\n"
	"bpftrace, gdb, macOS sample or Spinel; plain, gzip or zstd. No FILE, or -, is stdin.\n"
	"A FORMAT is pprof, perf.data, perf-script, graph, folded, folded-plain, dtrace,\n"
	"bpftrace, gdb, sample or spinel.\n";

enum { OPTION_FROM = OPTION_OWN, OPTION_SKIP_BAD };

struct options {
	const char *output;
	struct read_options read;
};

static int parse_options(int argc, char **argv, struct options *options, struct diag *diag)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "skip-bad", no_argument, NULL, OPTION_SKIP_BAD },
		CLI_OPTIONS_END,
	};

	for (int option; (option = cli_option(argc, argv, "o:", table)) != -1;) {
		if (option == 'o')
			options->output = optarg;
		else if (option == OPTION_SKIP_BAD)
			options->read.skip_bad = true;
		else if (!(options->read.from = format_named(optarg, diag)))
			return -1;
	}
	return 0;
}

static int convert(char *const *paths, size_t count, const struct options *options,
		   struct diag *diag)
{
	struct graph_builder builder;
	int rc = -1;

	if (graph_builder_init(&builder, diag) == 0 &&
	    format_read_files(paths, count, &options->read, &builder.sink, diag) == 0)
		rc = graph_builder_save(&builder, options->output, diag);
	if (rc == 0 && builder.tree.stack_nodes.len == 0)
		cli_note("the input holds no samples, so the graph is empty");
	graph_builder_free(&builder);
	return rc;
}

int main(int argc, char **argv)
{
	struct options options = { 0 };
	struct diag diag;
	int rc;

	/* Laying out the graph then reuses the pages of the input, and need not fault in new ones.
	 */
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 256 << 20);
	cli_start("pprof2csg", usage, &diag);
	rc = parse_options(argc, argv, &options, &diag);
	if (rc == 0)
		rc = convert(argv + optind, (size_t)(argc - optind), &options, &diag);
	return cli_finish(rc, &diag);
}
