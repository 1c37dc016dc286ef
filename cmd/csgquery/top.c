#include "verbs.h"

#include "cells.h"
#include "graph/sieve.h"
#include "io/amount.h"

enum { OPTION_SORT = OPTION_OWN, OPTION_BY, OPTION_SIEVE /* plus an enum sieve_kind */ };

static const char *const sieve_options[] = { "--focus", "--ignore", "--hide" };

static enum { TOP_BY_SELF, TOP_BY_TOTAL, TOP_BY_NAME } order;
static enum { GROUP_FUNCTION, GROUP_FILE, GROUP_MODULE } grouping;
static const char *expressions[SIEVE_KINDS];

struct row {
	uint32_t name;
	int64_t self, total;
	uint64_t keys[2]; /* larger ones come first */
};

typedef VEC(struct row) rows;

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	for (size_t i = 0; i < COUNT_OF(a->keys); i++)
		if (a->keys[i] != b->keys[i])
			return COMPARE(b->keys[i], a->keys[i]);
	return COMPARE(a->name, b->name);
}

static int list_rows(const struct request *r, const struct group_total *totals, rows *list,
		     struct diag *diag)
{
	for (uint32_t name = 0; name < r->graph.string_count; name++) {
		struct row row = { name, totals[name].self, totals[name].total, { 0, 0 } };

		if (order != TOP_BY_NAME) {
			row.keys[order == TOP_BY_TOTAL] = magnitude_of(row.self);
			row.keys[order == TOP_BY_SELF] = magnitude_of(row.total);
		}
		if ((row.self != 0 || row.total != 0) && vec_push(list, row, diag) < 0)
			return -1;
	}
	vec_sort(list, compare_rows);
	return 0;
}

static uint32_t group_of(const struct graph *g, uint32_t frame)
{
	uint32_t function = graph_frame_function(g, frame);

	if (grouping == GROUP_FUNCTION)
		return graph_function_name(g, function);
	if (grouping == GROUP_FILE)
		return graph_function(g, function).file;
	return graph_module(g, graph_function(g, function).module).path;
}

static void note_effect(const struct request *r, int kind, const char *effect, int64_t weight)
{
	const struct graph_column *column = &r->graph.columns[r->column];
	struct buffer text = { 0 };

	amount_add(&text, weight, column->unit);
	buffer_add(&text, SPAN(" ("));
	amount_add_percent(&text, weight, column->magnitude);
	cli_note("%s %s %s)", sieve_options[kind], effect, buffer_text(&text));
	buffer_free(&text);
}

static void note_effects(const struct request *r, const struct sieve *sieve)
{
	for (int kind = 0; kind < SIEVE_KINDS; kind++) {
		if (expressions[kind] && !sieve->matched[kind])
			cli_note("%s matches no function, file or module", sieve_options[kind]);
		if (sieve->dropped[kind] != 0)
			note_effect(r, kind, "left out", sieve->dropped[kind]);
	}
	if (sieve->moved != 0)
		note_effect(r, SIEVE_HIDE, "gave to callers", sieve->moved);
}

static int add_totals(const struct request *r, const uint32_t *groups, struct group_total *totals,
		      struct diag *diag)
{
	struct sieve sieve = { 0 };
	bool any = false;
	int rc = 0;

	for (int kind = 0; kind < SIEVE_KINDS && rc == 0; kind++) {
		if (!expressions[kind])
			continue;
		any = true;
		sieve.patterns[kind] =
			pattern_compile(span_of(expressions[kind]), PATTERN_ANYWHERE, diag);
		if (!sieve.patterns[kind])
			rc = diag_locate(diag, DIAG_FILE, sieve_options[kind], 0);
	}
	if (!any)
		graph_group_totals(&r->graph, r->column, groups, totals);
	else if (rc == 0)
		rc = sieve_totals(&sieve, &r->graph, r->column, groups, totals, diag);
	if (rc == 0)
		note_effects(r, &sieve);
	for (int kind = 0; kind < SIEVE_KINDS; kind++)
		pattern_free(sieve.patterns[kind]);
	return rc;
}

static int total_by_name(const struct request *r, rows *list, struct diag *diag)
{
	const struct graph *g = &r->graph;
	struct arena arena = { 0 };
	uint32_t *name_of = arena_array(&arena, g->frame_count, sizeof *name_of, diag);
	struct group_total *totals = arena_zeroed(&arena, g->string_count, sizeof *totals, diag);
	int rc = -1;

	if (name_of && totals) {
		for (uint32_t frame = 0; frame < g->frame_count; frame++)
			name_of[frame] = group_of(g, frame);
		if (add_totals(r, name_of, totals, diag) == 0)
			rc = list_rows(r, totals, list, diag);
	}
	arena_free(&arena);
	return rc;
}

static int run(struct request *r, struct diag *diag)
{
	static const struct table_column columns[] = {
		{ .name = "self" },
		{ .name = "self_share", .not_in_tsv = true },
		{ .name = "total" },
		{ .name = "total_share", .not_in_tsv = true },
		{ .name = "name", .left_aligned = true },
	};
	const struct graph_column *column = &r->graph.columns[r->column];
	struct table table = { .format = r->format,
			       .columns = columns,
			       .column_count = COUNT_OF(columns) };
	rows list = { 0 };
	int rc = total_by_name(r, &list, diag);

	for (size_t i = 0; i < list.len && (r->limit == 0 || i < r->limit); i++) {
		struct span name = graph_string(&r->graph, list.at[i].name);

		table_add_weight(&table, column, list.at[i].self);
		table_add_weight(&table, column, list.at[i].total);
		table_add_text(&table, name.len > 0 ? name : SPAN("[unknown]"));
	}
	table_finish(&table, &r->out);
	vec_free(&list);
	return rc;
}

static void set_option(int option, const char *argument)
{
	static const char *const orders[] = { "self", "total", "name", NULL };
	static const char *const groupings[] = { "function", "file", "module", NULL };

	if (option == OPTION_SORT)
		order = cli_choice("--sort", argument, orders);
	else if (option == OPTION_BY)
		grouping = cli_choice("--by", argument, groupings);
	else /* As in pprof, an empty expression is no filter. */
		expressions[option - OPTION_SIEVE] = argument[0] ? argument : NULL;
}

static const struct option options[] = {
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "by", required_argument, NULL, OPTION_BY },
	{ "focus", required_argument, NULL, OPTION_SIEVE + SIEVE_FOCUS },
	{ "ignore", required_argument, NULL, OPTION_SIEVE + SIEVE_IGNORE },
	{ "hide", required_argument, NULL, OPTION_SIEVE + SIEVE_HIDE },
	{ 0 },
};

const struct verb top_verb = {
	.name = "top",
	.operands = "GRAPH",
	.summary = "the functions with the most weight",
	.help = "List the functions with the most weight.\n\n"
		"  --sort KEY          by self (default), total or name\n"
		"  --by GROUP          a row for each function (default), file or module\n"
		"  --focus REGEX       only samples with a matching function, file or module\n"
		"  --ignore REGEX      only samples without one\n"
		"  --hide REGEX        drop matching frames, and give their self weight to callers\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT,
	.default_limit = 20,
	.options = options,
	.set_option = set_option,
	.run = run,
};
