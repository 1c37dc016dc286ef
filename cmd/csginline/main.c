/* csginline: a graph in, compiler flags out. */
#include <stdio.h>

#include "advice/backend.h"
#include "cli.h"
#include "report.h"

static const char usage[] =
	"usage: csginline --cflags --cc CC\n"
	"       csginline --cc CC [OPTION...] -o DIR GRAPH BINARY\n"
	"       csginline --cc CC --explain [--check REBUILT] [--format FORMAT] GRAPH BINARY\n"
	"Make the compiler inline the call paths that are hot, and shrink the code that is cold.\n"
	"\n"
	"  --cc CC      the compiler that builds the program: Clang, GCC or go\n"
	"  --cflags     print the flags for the build that is to be recorded\n"
	"  --goal GOAL  size (the default) or speed\n"
	"  --threshold BYTES\n"
	"               refuse a cold call only if its callee is bigger (12; for speed 36)\n"
	"               for Go, refuse every cold call from this inlining cost on\n"
	"  --context CALLS\n"
	"               cut inline paths to this many calls, from 0 to 8 (the default)\n"
	"  -o, --output DIR\n"
	"               write DIR/flags, to be used as `CC -O2 @DIR/flags ...`\n"
	"               or `go build -pgo=PROFILE $(cat DIR/flags) ...`\n"
	"  --recorded OLD\n"
	"               the build that GRAPH is of, if BINARY is a later one\n"
	"  --explain    list each decision with its weight, bytes, reason and path\n"
	"  --check REBUILT\n"
	"               also say which of them that binary, built with -g, honours\n"
	"  --format FORMAT\n"
	"               of the list: text (the default), tsv or json\n"
	"\n"
	"GRAPH comes from csgrecord or pprof2csg, and BINARY is the file that was recorded.\n";

struct options {
	const char *cc, *directory, *graph, *rebuilt;
	struct subject subject;
	enum table_format format;
	struct policy policy;
	bool cflags, explain;
};

enum {
	OPTION_CC = OPTION_OWN,
	OPTION_CFLAGS,
	OPTION_CONTEXT,
	OPTION_THRESHOLD,
	OPTION_CHECK,
	OPTION_EXPLAIN,
	OPTION_FORMAT,
	OPTION_RECORDED,
	OPTION_GOAL
};

static const struct option long_options[] = {
	{ "cc", required_argument, NULL, OPTION_CC },
	{ "cflags", no_argument, NULL, OPTION_CFLAGS },
	{ "check", required_argument, NULL, OPTION_CHECK },
	{ "explain", no_argument, NULL, OPTION_EXPLAIN },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "recorded", required_argument, NULL, OPTION_RECORDED },
	{ "goal", required_argument, NULL, OPTION_GOAL },
	{ "context", required_argument, NULL, OPTION_CONTEXT },
	{ "threshold", required_argument, NULL, OPTION_THRESHOLD },
	{ "output", required_argument, NULL, 'o' },
	CLI_OPTIONS_END,
};

static struct options parse_options(int argc, char **argv)
{
	static const char *const goals[] = { [GOAL_SIZE] = "size", [GOAL_SPEED] = "speed", NULL };
	struct options o = { .policy = policy_default(GOAL_SIZE) };
	int option;

	while ((option = cli_option(argc, argv, "o:", long_options)) != -1) {
		if (option == OPTION_CC)
			o.cc = optarg;
		else if (option == OPTION_CFLAGS)
			o.cflags = true;
		else if (option == OPTION_CHECK)
			o.rebuilt = optarg;
		else if (option == OPTION_EXPLAIN)
			o.explain = true;
		else if (option == OPTION_FORMAT)
			o.format = (enum table_format)cli_choice("--format", optarg,
								 table_format_names);
		else if (option == OPTION_RECORDED)
			o.subject.recorded = optarg;
		else if (option == OPTION_GOAL)
			o.policy.goal = (enum goal)cli_choice("--goal", optarg, goals);
		else if (option == OPTION_CONTEXT)
			o.policy.context =
				(uint32_t)cli_number("--context", optarg, 0, POLICY_MAX_DEPTH);
		else if (option == OPTION_THRESHOLD)
			o.policy.threshold = (uint32_t)cli_number("--threshold", optarg, 0,
								  POLICY_MAX_THRESHOLD);
		else
			o.directory = optarg;
		o.policy.has_threshold |= option == OPTION_THRESHOLD;
	}
	if (!o.policy.has_threshold)
		o.policy.threshold = policy_default(o.policy.goal).threshold;
	o.explain |= o.rebuilt != NULL;
	if (!o.cc)
		cli_usage_error("name the compiler with --cc");
	if (o.cflags && (o.directory || o.explain || optind < argc))
		cli_usage_error("--cflags takes no -o, --explain or files");
	if (o.cflags)
		return o;
	if ((!o.directory && !o.explain) || argc - optind != 2)
		cli_usage_error("give --cflags, or -o DIR or --explain with a graph and a binary");
	o.graph = argv[optind];
	o.subject.path = argv[optind + 1];
	return o;
}

static int print_cflags(struct compiler *cc, const struct backend *backend, struct diag *diag)
{
	struct span rest = span_of(backend->recording_flags), flag;
	struct flag_list flags = { 0 };
	int rc;

	buffer_add(&flags.lines, rest);
	rc = compiler_sift(cc, &flags, diag);
	buffer_free(&flags.lines);
	if (rc == 0)
		return diag_file(diag, cc->command,
				 "this compiler is not supported, as it rejects the flags that a "
				 "recording needs");
	while (rc > 0 && span_next_line(&rest, &flag))
		printf("%.*s%c", SPAN_SHOWN(flag), rest.len > 0 ? ' ' : '\n');
	return rc < 0 ? -1 : 0;
}

static int explain(const struct advice *advice, const struct options *o, struct diag *diag)
{
	struct explanation x = { 0 };
	int rc = explain_advice(&x, advice, o->subject.path, o->rebuilt, diag);

	if (rc == 0)
		rc = report_decisions(&x, &advice->evidence, o->rebuilt != NULL, o->format, diag);
	explanation_free(&x);
	return rc;
}

static int advise(struct compiler *cc, const struct backend *backend, const struct options *o,
		  struct diag *diag)
{
	struct graph graph;
	struct advice advice = { .policy = o->policy };
	struct subject subject = o->subject;
	struct flagfile out = { 0 };
	bool failed;
	int status = -1;

	if (graph_open(&graph, o->graph, diag) < 0)
		return -1;
	advice.policy.keeps_copies = backend->keeps_copies;
	subject.demands = *backend->demands;
	if (o->policy.has_threshold && subject.demands.min_samples_with_threshold)
		subject.demands.min_samples = subject.demands.min_samples_with_threshold;
	failed = advice_study(&advice, &graph, &subject, backend->decode, diag) < 0 ||
		 backend->decide(&advice, diag) < 0;
	if (!failed && o->directory)
		failed = flagfile_open(&out, o->directory, diag) < 0 ||
			 backend->write(cc, &advice, &out, diag) < 0 ||
			 graph_check_unchanged(&graph, diag) < 0 || flagfile_save(&out, diag) < 0;
	if (!failed) {
		report_evidence(&advice);
		status = o->explain ? explain(&advice, o, diag) : STATUS_YES;
	}
	flagfile_free(&out);
	advice_free(&advice);
	graph_close(&graph);
	return status;
}

int main(int argc, char **argv)
{
	const struct backend *backend;
	struct compiler cc;
	struct options o;
	struct diag diag;
	int rc = -1;

	cli_start("csginline", usage, &diag);
	o = parse_options(argc, argv);
	if (compiler_open(&cc, o.cc, &diag) == 0 &&
	    (backend = backend_find(&cc, o.directory ? &o.policy : NULL, &diag)))
		rc = o.cflags ? print_cflags(&cc, backend, &diag) : advise(&cc, backend, &o, &diag);
	compiler_free(&cc);
	return cli_finish(rc, &diag);
}
