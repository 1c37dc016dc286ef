#include "verbs.h"

#include "cells.h"
#include "graph/contexts.h"

static uint32_t depth = 3;

/* The context and then the call, which a cold context may never have made. */
static void add_whole_path(struct buffer *out, const struct places *p,
			   const struct sensitive_call *call, const struct call_context *context)
{
	places_add_path(out, p, graph_node_parent(p->graph, context->node), call->callers - 1,
			PATH_ALL_LINES);
	buffer_add(out, SPAN(" -> "));
	places_add_path(out, p, call->node, 1, PATH_CALLER_LINES);
}

static void add_context(struct table *t, const struct request *r, const struct places *p,
			const struct sensitive_call *call, const struct call_context *context)
{
	struct span unit = r->graph.columns[r->column].unit;
	struct buffer path = { 0 };

	table_add_amount(t, context->call, unit);
	table_add_amount(t, context->function, unit);
	table_add_share(t, context->call, context->function);
	add_whole_path(&path, p, call, context);
	table_add_spelled(t, &path);
}

/* Two long paths do not fit on a line, so text gives each a row. */
static void add_call(struct table *t, const struct request *r, const struct places *p,
		     const struct sensitive_call *call)
{
	table_add_weight(t, &r->graph.columns[r->column], call->excess);
	if (r->format == TABLE_TEXT)
		table_add_text(t, SPAN("hot"));
	else
		table_add_path(t, p, call->node, 1, PATH_CALLER_LINES);
	add_context(t, r, p, call, &call->hot);
	if (r->format == TABLE_TEXT) {
		table_add_text(t, SPAN(""));
		table_add_text(t, SPAN(""));
		table_add_text(t, SPAN("cold"));
	}
	add_context(t, r, p, call, &call->cold);
}

static int run(struct request *r, struct diag *diag)
{
	static const struct table_column for_people[] = {
		{ .name = "excess" },
		{ .name = "share" },
		{ .name = "context", .left_aligned = true },
		{ .name = "call" },
		{ .name = "function" },
		{ .name = "part" },
		{ .name = "path", .left_aligned = true },
	};
	static const struct table_column for_programs[] = {
		{ .name = "excess" },	     { .name = "share", .not_in_tsv = true },
		{ .name = "call" },	     { .name = "hot_call" },
		{ .name = "hot_function" },  { .name = "hot_part", .not_in_tsv = true },
		{ .name = "hot_path" },	     { .name = "cold_call" },
		{ .name = "cold_function" }, { .name = "cold_part", .not_in_tsv = true },
		{ .name = "cold_path" },
	};
	bool is_text = r->format == TABLE_TEXT;
	struct table table = { .format = r->format,
			       .columns = is_text ? for_people : for_programs,
			       .column_count =
				       is_text ? COUNT_OF(for_people) : COUNT_OF(for_programs) };
	sensitive_calls calls = { 0 };
	struct places places;
	int rc = places_init(&places, &r->graph, diag);

	if (rc == 0)
		rc = contexts_rank(&places, r->column, depth, &calls, diag);
	for (size_t i = 0; rc == 0 && i < calls.len && (r->limit == 0 || i < r->limit); i++)
		add_call(&table, r, &places, &calls.at[i]);
	if (rc == 0 && calls.len == 0)
		cli_note("in %s no call depends on its context by more than chance", r->graph.name);
	table_finish(&table, &r->out);
	vec_free(&calls);
	places_free(&places);
	return rc;
}

static void set_option(int option, const char *argument)
{
	(void)option;
	depth = (uint32_t)cli_number("--depth", argument, 1, PLACES_MAX_CALLERS);
}

const struct verb contexts_verb = {
	.name = "contexts",
	.operands = "GRAPH",
	.summary = "the calls whose heat depends most on who called",
	.help = "List the calls whose heat depends most on who called their function, each in a\n"
		"hot and a cold context. The excess is the weight that a profile without contexts\n"
		"would put in the wrong one, less what chance can explain.\n\n"
		"  --depth COUNT       try contexts of up to that many callers (default 3)\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT,
	.default_limit = 10,
	.options =
		(const struct option[]){ { "depth", required_argument, NULL, OPTION_OWN }, { 0 } },
	.set_option = set_option,
	.run = run,
};
