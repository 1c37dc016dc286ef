/* csgquery: answer a question about a graph. */
#include "cli.h"
#include "io/output.h"
#include "verbs.h"

static const char usage[] =
	"usage: csgquery VERB [OPTIONS] GRAPH [ARGS]\n"
	"Answer a question about a context graph. A GRAPH of - is stdin.\n"
	"\n"
	"  path GRAPH [PATH...]  is each call path hot or cold? With none, one a line from stdin\n"
	"    --exact             match only whole names, with their package or namespace\n"
	"  top GRAPH             the functions with the most weight\n"
	"    -n, --lines COUNT   show that many (default 20; 0 for all)\n"
	"    --sort KEY          by self (default), total or name\n"
	"  info GRAPH            what the graph holds\n"
	"\n"
	"  --column NAME         the sample type or event to weigh by (path, top)\n"
	"  --format FORMAT       text (default), tsv or json (top, info)\n"
	"\n"
	"A PATH is frames, caller first: 'f:15 -> g:+3 -> h@h.c'.\n"
	"Status: 0 if all PATH arguments are hot, 1 if one is cold, 2 on trouble.\n";

/* Long options that only some verbs take, with the letters by which verbs list them. */
static const struct option options[] = {
	{ "column", required_argument, NULL, 'C' }, { "exact", no_argument, NULL, 'E' },
	{ "format", required_argument, NULL, 'F' }, { "lines", required_argument, NULL, 'n' },
	{ "sort", required_argument, NULL, 'S' },   CLI_OPTIONS_END,
};

static const struct verb {
	const char *name, *options;
	size_t most_args;
	int (*run)(struct request *r, struct diag *diag);
} verbs[] = {
	{ "path", "CE", SIZE_MAX, verb_path },
	{ "top", "CFnS", 0, verb_top },
	{ "info", "F", 0, verb_info },
};

static const struct verb *find_verb(const char *name)
{
	const char *names[COUNT_OF(verbs) + 1] = { NULL };

	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		names[i] = verbs[i].name;
	return &verbs[cli_choice("VERB", name, names)];
}

static const struct verb *parse_arguments(int argc, char **argv, struct request *r,
					  const char **column)
{
	static const char *const orders[] = { "self", "total", "name", NULL };
	bool given[UINT8_MAX + 1] = { false };
	const struct verb *verb;

	for (int option; (option = cli_option(argc, argv, "n:", options)) != -1;) {
		given[option] = true;
		if (option == 'C')
			*column = optarg;
		else if (option == 'E')
			r->exact = true;
		else if (option == 'F')
			r->format = (enum table_format)cli_choice("--format", optarg,
								  table_format_names);
		else if (option == 'n')
			r->limit = cli_number("-n", optarg, 0, UINT32_MAX);
		else
			r->order = (enum top_order)cli_choice("--sort", optarg, orders);
	}
	if (optind == argc)
		cli_usage_error("a verb and a graph are needed");
	verb = find_verb(argv[optind++]);
	for (const struct option *o = options; o->val != OPTION_HELP; o++)
		if (given[o->val] && !strchr(verb->options, o->val))
			cli_usage_error("%s does not take --%s", verb->name, o->name);
	if (optind == argc)
		cli_usage_error("%s needs a graph, or - for stdin", verb->name);
	r->graph_path = argv[optind++];
	r->args = argv + optind;
	r->arg_count = (size_t)(argc - optind);
	if (r->arg_count > verb->most_args)
		cli_usage_error("%s does not take the argument '%s'", verb->name,
				r->args[verb->most_args]);
	return verb;
}

int main(int argc, char **argv)
{
	struct request r = { .limit = 20 };
	const struct verb *verb;
	const char *column = NULL;
	struct diag diag;
	int status;

	cli_start("csgquery", usage, &diag);
	verb = parse_arguments(argc, argv, &r, &column);
	if (graph_open(&r.graph, r.graph_path, &diag) < 0)
		return cli_finish(-1, &diag);
	status = graph_find_column(&r.graph, column, &r.column, &diag);
	if (status == 0)
		status = verb->run(&r, &diag);
	if (status >= 0 && output_flush(&r.out, &diag) < 0)
		status = -1;
	buffer_free(&r.out);
	graph_close(&r.graph);
	return cli_finish(status, &diag);
}
