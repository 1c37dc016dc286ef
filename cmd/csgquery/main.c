/* csgquery: answer a question about a graph. */
#include "io/output.h"
#include "verbs.h"

/* In the order of --help. NAME stands for the NAME_verb that the verb's file defines. */
/* clang-format off */
#define EACH_VERB(X) \
	X(path) \
	X(top) \
	X(callers) \
	X(callees) \
	X(tree) \
	X(paths) \
	X(contexts) \
	X(targets) \
	X(lines) \
	X(diff) \
	X(graph) \
	X(info) \
	X(export) \
	X(check) \
	/* the end */
/* clang-format on */

#define DECLARE(name) extern const struct verb name##_verb;
#define ADDRESS(name) &name##_verb,
EACH_VERB(DECLARE)
static const struct verb *const verbs[] = { EACH_VERB(ADDRESS) };

enum { OPTION_COLUMN = 1000, OPTION_FORMAT, OPTION_EXACT, OPTION_OF_OTHER_VERB };

static const struct shared_option {
	unsigned flag;
	struct option option;
	const char *help;
} shared_options[] = {
	{ TAKES_LIMIT,
	  { "lines", required_argument, NULL, 'n' },
	  "-n, --lines COUNT   show that many rows; 0 for all" },
	{ TAKES_COLUMN,
	  { "column", required_argument, NULL, OPTION_COLUMN },
	  "--column NAME       the sample type or event to weigh by" },
	{ TAKES_EXACT,
	  { "exact", no_argument, NULL, OPTION_EXACT },
	  "--exact             match only whole names, with their package or namespace" },
	{ TAKES_FORMAT,
	  { "format", required_argument, NULL, OPTION_FORMAT },
	  "--format FORMAT     text (default), tsv or json" },
};

/* What getopt and --help need. It is static so that it is still in use at a usage error's exit. */
static struct {
	VEC(struct option) options;
	struct buffer letters, usage;
} syntax;

static void describe_program(struct buffer *usage)
{
	buffer_printf(usage, "usage: csgquery VERB [OPTIONS] GRAPH [ARGS]\n"
			     "Answer a question about a context graph. A GRAPH of - is stdin.\n\n");
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		buffer_printf(usage, "  %-8s %-18s %s\n", verbs[i]->name, verbs[i]->operands,
			      verbs[i]->summary);
	buffer_printf(usage, "\n'csgquery VERB --help' lists a verb's options.\n"
			     "A PATH is frames, caller first: 'f:15 -> g:+3 -> h@h.c'.\n"
			     "Status: 0 for yes, 1 for no (such as a cold PATH), 2 on trouble.\n");
}

static void describe_verb(struct buffer *usage, const struct verb *verb)
{
	buffer_printf(usage, "usage: csgquery %s [OPTIONS] %s\n%s", verb->name, verb->operands,
		      verb->help);
	for (size_t i = 0; i < COUNT_OF(shared_options); i++) {
		if (!(verb->shared & shared_options[i].flag))
			continue;
		buffer_printf(usage, "  %s", shared_options[i].help);
		if (shared_options[i].flag == TAKES_LIMIT)
			buffer_printf(usage, " (default %" PRIu64 ")", verb->default_limit);
		buffer_add_char(usage, '\n');
	}
}

/* The first of a name counts. Those of other verbs are listed only to be refused by name. */
static int add_option(struct option option, bool taken, struct diag *diag)
{
	for (size_t i = 0; i < syntax.options.len; i++)
		if (strcmp(syntax.options.at[i].name, option.name) == 0)
			return 0;
	if (!taken)
		option.val = OPTION_OF_OTHER_VERB + (int)syntax.options.len;
	return vec_push(&syntax.options, option, diag);
}

static int add_options_of(const struct verb *verb, bool taken, struct diag *diag)
{
	for (const struct option *own = verb->options; own && own->name; own++)
		if (add_option(*own, taken, diag) < 0)
			return -1;
	for (size_t i = 0; i < COUNT_OF(shared_options); i++)
		if ((verb->shared & shared_options[i].flag) &&
		    add_option(shared_options[i].option, taken, diag) < 0)
			return -1;
	return 0;
}

/* Without a verb, the syntax serves to get past the options that stand before it. */
static int set_syntax(const struct verb *verb, struct diag *diag)
{
	static const struct option last[] = { CLI_OPTIONS_END };

	syntax.options.len = syntax.letters.len = syntax.usage.len = 0;
	if (verb && add_options_of(verb, true, diag) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		if (add_options_of(verbs[i], false, diag) < 0)
			return -1;
	for (size_t i = 0; i < COUNT_OF(last); i++)
		if (vec_push(&syntax.options, last[i], diag) < 0)
			return -1;
	buffer_printf(&syntax.letters, "%sn:", !verb ? "+" : verb->letters ? verb->letters : "");
	if (verb)
		describe_verb(&syntax.usage, verb);
	else
		describe_program(&syntax.usage);
	cli_start("csgquery", buffer_text(&syntax.usage), diag);
	optind = 0;
	return buffer_check(&syntax.letters, diag) < 0 ? -1 : buffer_check(&syntax.usage, diag);
}

static int next_option(int argc, char **argv)
{
	return cli_option(argc, argv, buffer_text(&syntax.letters), syntax.options.at);
}

static const struct verb *find_verb(int argc, char **argv)
{
	const char *names[COUNT_OF(verbs) + 1] = { NULL };

	while (next_option(argc, argv) != -1)
		continue;
	if (optind == argc)
		cli_usage_error("a verb and a graph are needed");
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		names[i] = verbs[i]->name;
	return verbs[cli_choice("VERB", argv[optind], names)];
}

static void set_option(const struct verb *verb, int option, struct request *r)
{
	if (option >= OPTION_OF_OTHER_VERB) {
		cli_usage_error("%s does not take --%s", verb->name,
				syntax.options.at[option - OPTION_OF_OTHER_VERB].name);
	} else if (option == OPTION_COLUMN) {
		r->column_name = optarg;
	} else if (option == OPTION_EXACT) {
		r->exact = true;
	} else if (option == OPTION_FORMAT) {
		r->format = (enum table_format)cli_choice("--format", optarg, table_format_names);
	} else if (option == 'n') {
		if (!(verb->shared & TAKES_LIMIT))
			cli_usage_error("%s does not take --lines", verb->name);
		r->limit = cli_number("-n", optarg, 0, UINT32_MAX);
		r->limit_given = true;
	} else {
		verb->set_option(option, optarg);
	}
}

static void parse_arguments(const struct verb *verb, int argc, char **argv, struct request *r)
{
	r->limit = verb->default_limit;
	for (int option; (option = next_option(argc, argv)) != -1;)
		set_option(verb, option, r);
	if (++optind >= argc) /* past the verb */
		cli_usage_error("%s needs a graph, or - for stdin", verb->name);
	r->graph_path = argv[optind++];
	r->args = argv + optind;
	r->arg_count = (size_t)(argc - optind);
	if (r->arg_count < verb->least_args)
		cli_usage_error("%s needs %s", verb->name, verb->operands);
	if (r->arg_count > verb->most_args)
		cli_usage_error("%s does not take the argument '%s'", verb->name,
				r->args[verb->most_args]);
}

static int run_on_graph(const struct verb *verb, struct request *r, struct diag *diag)
{
	int status;

	if (graph_open(&r->graph, r->graph_path, diag) < 0)
		return -1;
	status = graph_find_column(&r->graph, r->column_name, &r->column, diag);
	if (status == 0)
		status = verb->run(r, diag);
	if (status >= 0 && graph_check_unchanged(&r->graph, diag) < 0)
		status = -1;
	graph_close(&r->graph);
	return status;
}

int main(int argc, char **argv)
{
	struct request r = { 0 };
	const struct verb *verb;
	struct diag diag;
	int status;

	cli_start("csgquery", "", &diag);
	if (set_syntax(NULL, &diag) < 0)
		return cli_finish(-1, &diag);
	verb = find_verb(argc, argv);
	if (set_syntax(verb, &diag) < 0)
		return cli_finish(-1, &diag);
	parse_arguments(verb, argc, argv, &r);
	status = verb->opens_graph ? verb->run(&r, &diag) : run_on_graph(verb, &r, &diag);
	if (status >= 0 && output_flush(&r.out, &diag) < 0)
		status = -1;
	buffer_free(&r.out);
	return cli_finish(status, &diag);
}
