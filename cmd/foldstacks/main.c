/* foldstacks: any stacks in, folded stacks out. */
#include "base/memory.h"
#include "cli.h"
#include "formats/formats.h"
#include "profile/folder.h"

static const char usage[] =
	"usage: foldstacks [OPTIONS] [FILE...]\n"
	"       foldstacks --diff [--normalize] [OPTIONS] BEFORE AFTER\n"
	"Add samples up by stack, and print lines such as \"app;main;parse 42\".\n"
	"\n"
	"  --event-filter EVENT  fold this event, not the first\n"
	"  --weight WEIGHT       period (the default), samples, or a column such as bytes\n"
	"  --pid, --tid          add the process id, or both ids, to the command\n"
	"  --no-comm             leave out the command at the root\n"
	"  --kernel, --jit       mark such frames with _[k] and _[j]\n"
	"  --all                 both of those\n"
	"  --mark-inlined        mark inlined frames with _[i]\n"
	"  --inline              warn if the input has no inlined frames\n"
	"  --lines               add :LINE to names\n"
	"  --srcline, --context  add :FILE:LINE to names\n"
	"  --addrs               show the addresses of frames that have no symbol\n"
	"  --skip-after NAME     drop the callers of this function; may be repeated\n"
	"  --fold-recursion      print direct recursion as one frame\n"
	"  --includeoffset       keep the offsets in DTrace's frames\n"
	"  --no-offsets          drop the offsets in bpftrace's frames\n"
	"  --no-modules          print module`name as name\n"
	"  --keep-waiting        keep the waiting threads of macOS sample\n"
	"  --diff                print two weights a line, one for each of two files\n"
	"  --normalize           scale the first file of a diff to the total of the second\n"
	"  --from FORMAT         the format of the input, if its content does not tell\n"
	"  --skip-bad            skip and count malformed lines\n"
	"  -n, --nthreads N      use at most N threads\n"
	"  -o, --output OUT      write OUT, not stdout\n"
	"  -q, --quiet           print no warnings\n"
	"  -v, --verbose         say how much was folded\n"
	"\n"
	"A FILE is perf.data, perf script text, pprof, a graph, folded stacks, or from DTrace,\n"
	"bpftrace, gdb, macOS sample or Spinel; or timed scopes, in an evobench log or a Chrome\n"
	"trace. It may be plain, gzip or zstd. No FILE, or -, is stdin.\n";

enum {
	OPTION_ADDRS = OPTION_OWN,
	OPTION_ALL,
	OPTION_DIFF,
	OPTION_EVENT,
	OPTION_FOLD_RECURSION,
	OPTION_FROM,
	OPTION_INLINE,
	OPTION_JIT,
	OPTION_KEEP_WAITING,
	OPTION_KERNEL,
	OPTION_LINES,
	OPTION_MARK_INLINED,
	OPTION_NO_COMM,
	OPTION_NO_MODULES,
	OPTION_NO_OFFSETS,
	OPTION_NORMALIZE,
	OPTION_OFFSETS,
	OPTION_PID,
	OPTION_SKIP_AFTER,
	OPTION_SKIP_BAD,
	OPTION_SRCLINE,
	OPTION_TID,
	OPTION_WEIGHT,
};

static const struct option option_table[] = {
	{ "addrs", no_argument, NULL, OPTION_ADDRS },
	{ "all", no_argument, NULL, OPTION_ALL },
	{ "context", no_argument, NULL, OPTION_SRCLINE },
	{ "diff", no_argument, NULL, OPTION_DIFF },
	{ "event-filter", required_argument, NULL, OPTION_EVENT },
	{ "fold-recursion", no_argument, NULL, OPTION_FOLD_RECURSION },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "includeoffset", no_argument, NULL, OPTION_OFFSETS },
	{ "inline", no_argument, NULL, OPTION_INLINE },
	{ "jit", no_argument, NULL, OPTION_JIT },
	{ "keep-waiting", no_argument, NULL, OPTION_KEEP_WAITING },
	{ "kernel", no_argument, NULL, OPTION_KERNEL },
	{ "lines", no_argument, NULL, OPTION_LINES },
	{ "mark-inlined", no_argument, NULL, OPTION_MARK_INLINED },
	{ "no-comm", no_argument, NULL, OPTION_NO_COMM },
	{ "no-modules", no_argument, NULL, OPTION_NO_MODULES },
	{ "no-offsets", no_argument, NULL, OPTION_NO_OFFSETS },
	{ "normalize", no_argument, NULL, OPTION_NORMALIZE },
	{ "nthreads", required_argument, NULL, 'n' },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", no_argument, NULL, OPTION_PID },
	{ "quiet", no_argument, NULL, 'q' },
	{ "skip-after", required_argument, NULL, OPTION_SKIP_AFTER },
	{ "skip-bad", no_argument, NULL, OPTION_SKIP_BAD },
	{ "srcline", no_argument, NULL, OPTION_SRCLINE },
	{ "tid", no_argument, NULL, OPTION_TID },
	{ "verbose", no_argument, NULL, 'v' },
	{ "weight", required_argument, NULL, OPTION_WEIGHT },
	CLI_OPTIONS_END,
};

struct options {
	const char *output;
	struct read_options read;
	struct fold_options fold;
	VEC(const char *) skip_after;
	bool normalize, verbose, wants_inlined;
};

/* Returns false if the option is not about how stacks are printed. */
static bool set_fold_option(struct fold_options *fold, int option)
{
	switch (option) {
	case OPTION_ADDRS:
		return fold->addresses = true;
	case OPTION_ALL:
		return fold->mark_kernel = fold->mark_jit = true;
	case OPTION_DIFF:
		return fold->diff = true;
	case OPTION_FOLD_RECURSION:
		return fold->fold_recursion = true;
	case OPTION_JIT:
		return fold->mark_jit = true;
	case OPTION_KERNEL:
		return fold->mark_kernel = true;
	case OPTION_MARK_INLINED:
		return fold->mark_inlined = true;
	case OPTION_NO_MODULES:
		return fold->no_modules = true;
	case OPTION_EVENT:
		fold->choice.event = *optarg ? optarg : NULL;
		return true;
	case OPTION_WEIGHT:
		fold->choice.weight = optarg;
		return true;
	case OPTION_LINES:
	case OPTION_SRCLINE:
		fold->place = option == OPTION_LINES ? FOLD_PLACE_LINE : FOLD_PLACE_FILE;
		return true;
	case OPTION_PID:
		fold->root = MAX(fold->root, FOLD_ROOT_PID);
		return true;
	case OPTION_TID:
		fold->root = MAX(fold->root, FOLD_ROOT_TID);
		return true;
	case OPTION_NO_COMM:
		fold->root = FOLD_ROOT_NONE;
		return true;
	default:
		return false;
	}
}

static int set_option(struct options *options, int option, struct diag *diag)
{
	switch (option) {
	case OPTION_FROM:
		return (options->read.from = format_named(optarg, diag)) ? 0 : -1;
	case OPTION_SKIP_AFTER:
		return vec_push(&options->skip_after, optarg, diag);
	case OPTION_INLINE:
		options->wants_inlined = true;
		break;
	case OPTION_KEEP_WAITING:
		options->read.drop_waiting = false;
		break;
	case OPTION_OFFSETS:
	case OPTION_NO_OFFSETS:
		options->read.offsets = option == OPTION_OFFSETS ? OFFSETS_KEPT : OFFSETS_DROPPED;
		break;
	case OPTION_NORMALIZE:
		options->normalize = true;
		break;
	case OPTION_SKIP_BAD:
		options->read.skip_bad = true;
		break;
	case 'n':
		options->read.threads =
			MAX((unsigned)cli_number("--nthreads", optarg, 0, 65536), 1);
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'q':
		diag->on_warning = NULL;
		break;
	default:
		options->verbose = true;
	}
	return 0;
}

static int parse_options(int argc, char **argv, struct options *options, struct diag *diag)
{
	for (int option; (option = cli_option(argc, argv, "n:o:qv", option_table)) != -1;)
		if (!set_fold_option(&options->fold, option) &&
		    set_option(options, option, diag) < 0)
			return -1;
	if (options->fold.diff && argc - optind != 2)
		cli_usage_error("--diff takes two files");
	if (options->normalize && !options->fold.diff)
		cli_usage_error("--normalize needs --diff");
	options->read.names_only = options->fold.place == FOLD_PLACE_NONE;
	options->fold.skip_after = options->skip_after.at;
	options->fold.skip_after_count = options->skip_after.len;
	return 0;
}

static void normalize(struct folder *f)
{
	i64_vec *before = &f->stacks.weights[0];

	for (size_t i = 0; f->totals[0] > 0 && i < before->len; i++)
		before->at[i] = (int64_t)(__extension__(__int128) before->at[i] * f->totals[1] /
					  f->totals[0]);
}

/* Says so when an option could not show, since the input lacks what it needs. */
static void explain(const struct folder *f, const struct options *options, struct diag *diag)
{
	bool has_lines = false, has_inlined = false;

	if (f->samples == 0) {
		diag_warn(diag, "the output is empty: the input holds no samples");
		return;
	}
	if (folded_stacks_is_empty(&f->stacks))
		diag_warn(diag,
			  "the output is empty: no stack has any weight in %s; "
			  "try --event-filter or --weight",
			  weight_name(&f->profile, f->column).ptr);
	for (uint32_t id = 0; id < strtab_count(&f->profile.frames); id++) {
		has_lines |= profile_frame(&f->profile, id)->line != 0;
		has_inlined |= (profile_frame(&f->profile, id)->flags & FRAME_INLINED) != 0;
	}
	if (options->fold.place != FOLD_PLACE_NONE && !has_lines)
		diag_warn(diag, "the input has no source lines; "
				"fold perf.data itself, or use perf script -F +srcline");
	if (options->wants_inlined && !has_inlined)
		diag_warn(diag, "the input has no inlined frames; "
				"fold perf.data itself, which finds them in the binaries");
	if (options->verbose)
		cli_note("read %" PRIu64 " samples with %zu distinct stacks; the weight is %s",
			 f->samples, f->stacks.tree.stack_nodes.len,
			 weight_name(&f->profile, f->column).ptr);
}

static int fold(char *const *paths, size_t count, const struct options *options, struct diag *diag)
{
	struct folder folder;
	int rc = -1;

	if (folder_init(&folder, &options->fold, diag) == 0 &&
	    format_read_files(paths, count, &options->read, &folder.sink, diag) == 0) {
		explain(&folder, options, diag);
		if (options->normalize)
			normalize(&folder);
		rc = folded_stacks_save(&folder.stacks, options->output, diag);
	}
	folder_free(&folder);
	return rc;
}

int main(int argc, char **argv)
{
	struct options options = {
		.read = { .offsets = OFFSETS_CUSTOMARY, .drop_waiting = true, .allow_empty = true }
	};
	struct diag diag;
	int rc;

	cli_start("foldstacks", usage, &diag);
	memory_prefer_huge_heap();
	rc = parse_options(argc, argv, &options, &diag);
	if (rc == 0)
		rc = fold(argv + optind, (size_t)(argc - optind), &options, &diag);
	vec_free(&options.skip_after);
	return cli_finish(rc, &diag);
}
