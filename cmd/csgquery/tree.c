/* The verbs callers, callees and tree, which differ in direction and in their defaults. */
#include "verbs.h"

#include "cells.h"
#include "graph/branches.h"
#include "thresholds.h"

enum { OPTION_DEPTH = OPTION_OWN, OPTION_MIN_SHARE, OPTION_NO_LINES };

/* Deeper rows give their depth as a number, so that the output does not grow with its square. */
enum { MAX_INDENT = 64 };

static struct {
	struct branch_options options;
	bool has_depth, has_share;
} given;

static void set_option(int option, const char *argument)
{
	if (option == OPTION_DEPTH)
		given.options.max_depth = (uint32_t)cli_number("--depth", argument, 0, UINT32_MAX);
	else if (option == OPTION_MIN_SHARE)
		given.options.min_share = threshold_share("--min-share", argument);
	else
		given.options.merge_lines = true;
	given.has_depth |= option == OPTION_DEPTH;
	given.has_share |= option == OPTION_MIN_SHARE;
}

static void add_indented(struct table *t, const struct branch *b, struct span name,
			 struct buffer *text)
{
	text->len = 0;
	if (b->line != 0)
		buffer_add_u64(text, b->line);
	table_add_text(t, buffer_span(text));
	text->len = 0;
	buffer_add_repeated(text, ' ', 2 * (size_t)MIN(b->depth, MAX_INDENT));
	if (b->depth > MAX_INDENT)
		buffer_printf(text, "[%" PRIu32 "] ", b->depth);
	buffer_add(text, name);
	if (b->inlined)
		buffer_add(text, given.options.walk == BRANCH_CALLERS ? SPAN(" (inlines it)")
								      : SPAN(" (inlined)"));
	table_add_text(t, buffer_span(text));
}

static void print(struct request *r, const struct branches *found, struct span trunk)
{
	/* Text shows the last two in the name. */
	static const struct table_column columns[] = {
		{ .name = "self" },  { .name = "self_share", .not_in_tsv = true },
		{ .name = "total" }, { .name = "total_share", .not_in_tsv = true },
		{ .name = "line" },  { .name = "name", .left_aligned = true },
		{ .name = "depth" }, { .name = "inlined" },
	};
	const struct graph_column *column = &r->graph.columns[r->column];
	struct table t = { .format = r->format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) - (r->format == TABLE_TEXT ? 2 : 0) };
	struct buffer text = { 0 };

	for (size_t i = 0; i < found->list.len; i++) {
		const struct branch *b = &found->list.at[i];
		struct span name = i == 0 ? trunk : graph_string(&r->graph, b->name);

		table_add_weight(&t, column, b->self);
		table_add_weight(&t, column, b->total);
		if (r->format == TABLE_TEXT) {
			add_indented(&t, b, name, &text);
			continue;
		}
		table_add_integer(&t, b->line);
		table_add_text(&t, name);
		table_add_integer(&t, b->depth);
		table_add_integer(&t, b->inlined);
	}
	table_finish(&t, &r->out);
	r->out.failed |= text.failed;
	buffer_free(&text);
}

static int run(struct request *r, enum branch_walk walk, struct diag *diag)
{
	struct span path = r->arg_count > 0 ? span_trim(span_of(r->args[0])) : SPAN("[all]");
	struct branch_options *options = &given.options;
	struct path_nodes trunk = { 0 };
	struct branches found = { 0 };
	int rc = r->arg_count > 0 ? query_known_nodes(&r->graph, path, r->exact, &trunk, diag) : 0;

	options->walk = walk;
	options->column = r->column;
	options->max_width = (uint32_t)r->limit;
	if (!given.has_depth && walk != BRANCH_TREE)
		options->max_depth = 1;
	if (!given.has_share && walk == BRANCH_TREE)
		options->min_share = 0.01;
	if (rc == 0)
		rc = branches_grow(&r->graph, r->arg_count > 0 ? &trunk : NULL, options, &found,
				   diag);
	if (rc == 0) {
		print(r, &found, path);
		if (found.left_out > 0)
			cli_note("-n and --min-share left out %zu lighter %s", found.left_out,
				 found.left_out == 1 ? "call" : "calls");
		rc = found.list.len == 1 && found.list.at[0].total == 0 ? STATUS_NO : STATUS_YES;
	}
	vec_free(&trunk.last);
	vec_free(&found.list);
	return rc;
}

static int run_callers(struct request *r, struct diag *diag)
{
	return run(r, BRANCH_CALLERS, diag);
}

static int run_callees(struct request *r, struct diag *diag)
{
	return run(r, BRANCH_CALLEES, diag);
}

static int run_tree(struct request *r, struct diag *diag)
{
	return run(r, BRANCH_TREE, diag);
}

static const struct option options[] = {
	{ "depth", required_argument, NULL, OPTION_DEPTH },
	{ "min-share", required_argument, NULL, OPTION_MIN_SHARE },
	{ "no-lines", no_argument, NULL, OPTION_NO_LINES },
	{ 0 },
};

#define HELP(depth, share)                                                                         \
	"-n limits the rows directly under each row.\n\n"                                          \
	"  --depth COUNT       follow that many calls; 0 for all (default " depth ")\n"            \
	"  --min-share SHARE   leave out calls below that share of the first row (default " share  \
	")\n"                                                                                      \
	"  --no-lines          one row for a function, whatever the line of the call\n"

#define COMMON                                                                                     \
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT | TAKES_EXACT, .default_limit = 20,    \
	.most_args = 1, .options = options, .set_option = set_option

const struct verb callers_verb = {
	.name = "callers",
	.operands = "GRAPH PATH",
	.summary = "who calls a function or a path",
	.help = "List the calls that lead to a function or a path.\n" HELP("1", "0"),
	.least_args = 1,
	.run = run_callers,
	COMMON,
};

const struct verb callees_verb = {
	.name = "callees",
	.operands = "GRAPH PATH",
	.summary = "what a function or a path calls",
	.help = "List the calls that a function makes, or the last function of a path.\n" HELP("1",
											       "0"),
	.least_args = 1,
	.run = run_callees,
	COMMON,
};

const struct verb tree_verb = {
	.name = "tree",
	.operands = "GRAPH [PATH]",
	.summary = "the call tree, whole or below a path",
	.help = "Show the call tree, whole or below a function or a path.\n" HELP("0", "1%"),
	.run = run_tree,
	COMMON,
};
