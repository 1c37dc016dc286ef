#include "verbs.h"

#include <math.h>

#include "cells.h"
#include "graph/diff.h"
#include "graph/tally.h"

enum { OPTION_BY = OPTION_OWN, OPTION_DEPTH, OPTION_SORT, OPTION_ABSOLUTE };

/* A change is held in these parts of the old total, so that equal shares give exactly 0. */
#define CHANGE_UNIT 1000000000000

static uint32_t callers;
static bool by_total, absolute;

static int64_t change_of(const struct diff_side sides[2], const int64_t weights[2])
{
	double shares[2];

	for (int i = 0; i < 2; i++) {
		const struct diff_side *base = &sides[absolute ? 0 : i];

		shares[i] = (double)weights[i] /
			    (double)MAX(base->places->graph->columns[base->column].magnitude, 1);
	}
	return llround(fmax(fmin((shares[1] - shares[0]) * CHANGE_UNIT, 0x1p62), -0x1p62));
}

static void add_weights(struct table *t, const struct diff_side sides[2], const int64_t weights[2])
{
	for (int i = 0; i < 2; i++)
		table_add_amount(t, weights[i],
				 sides[i].places->graph->columns[sides[i].column].unit);
	table_add_share(t, change_of(sides, weights), CHANGE_UNIT);
}

static void add_row(struct table *t, const struct diff_side sides[2], const struct diff_row *row)
{
	int side = row->node[0] == 0;
	const struct places *p = sides[side].places;

	add_weights(t, sides, row->self);
	add_weights(t, sides, row->total);
	if (callers == 0)
		table_add_text(t, graph_string(p->graph, places_node_name(p, row->node[side])));
	else
		table_add_path(t, p, row->node[side], callers, PATH_NO_LINES);
}

static int add_changes(struct request *r, const struct diff_side sides[2], const diff_rows *rows,
		       struct diag *diag)
{
	const struct table_column columns[] = {
		{ .name = "old_self" },
		{ .name = "new_self" },
		{ .name = "self_change" },
		{ .name = "old_total" },
		{ .name = "new_total" },
		{ .name = "total_change" },
		{ .name = callers == 0 ? "name" : "path", .left_aligned = true },
	};
	struct table table = { .format = r->format,
			       .columns = columns,
			       .column_count = COUNT_OF(columns) };
	VEC(struct keyed_id) order = { 0 };
	int rc = vec_reserve(&order, rows->len, diag);

	for (size_t i = 0; rc == 0 && i < rows->len; i++) {
		int64_t self = change_of(sides, rows->at[i].self);
		int64_t total = change_of(sides, rows->at[i].total);

		if (self == 0 && total == 0)
			continue;
		order.at[order.len].key = ~magnitude_of(by_total ? total : self);
		order.at[order.len++].id = i;
	}
	if (rc == 0)
		rc = vec_sort_by_key(&order, diag);
	for (size_t i = 0; rc == 0 && i < order.len && (r->limit == 0 || i < r->limit); i++)
		add_row(&table, sides, &rows->at[order.at[i].id]);
	table_finish(&table, &r->out);
	vec_free(&order);
	return rc;
}

/* The two graphs may differ in the order of their columns and in their default. */
static int find_same_column(const struct graph_column *old, const struct graph *g, uint32_t *column,
			    struct diag *diag)
{
	*column = graph_column_of(g, old->type, old->unit);
	if (*column == NO_ID)
		return diag_file(
			diag, g->name,
			"no column '%.*s/%.*s'; choose one that both graphs have with --column",
			SPAN_SHOWN(old->type), SPAN_SHOWN(old->unit));
	return 0;
}

static int run(struct request *r, struct diag *diag)
{
	struct places places[2] = { 0 };
	struct diff_side sides[2] = { { &places[0], r->column }, { &places[1], 0 } };
	diff_rows rows = { 0 };
	struct graph newer;
	int rc = -1;

	if (strcmp(r->graph_path, "-") == 0 && strcmp(r->args[0], "-") == 0)
		return diag_set(diag, "only one of the graphs can come from stdin");
	if (graph_open(&newer, r->args[0], diag) < 0)
		return -1;
	if (find_same_column(&r->graph.columns[r->column], &newer, &sides[1].column, diag) == 0 &&
	    places_init(&places[0], &r->graph, diag) == 0 &&
	    places_init(&places[1], &newer, diag) == 0 &&
	    diff_weigh(sides, callers, &rows, diag) == 0)
		rc = add_changes(r, sides, &rows, diag);
	if (rc == 0)
		rc = graph_check_unchanged(&newer, diag);
	vec_free(&rows);
	places_free(&places[0]);
	places_free(&places[1]);
	graph_close(&newer);
	return rc;
}

static void set_option(int option, const char *argument)
{
	static const char *const groupings[] = { "function", "path", NULL };
	static const char *const orders[] = { "self", "total", NULL };

	if (option == OPTION_BY)
		callers = cli_choice("--by", argument, groupings) == 0 ? 0 : callers ? callers : 2;
	else if (option == OPTION_DEPTH)
		callers = (uint32_t)cli_number("--depth", argument, 1, PLACES_MAX_CALLERS);
	else if (option == OPTION_SORT)
		by_total = cli_choice("--sort", argument, orders) == 1;
	else
		absolute = true;
}

const struct verb diff_verb = {
	.name = "diff",
	.operands = "OLD NEW",
	.summary = "what changed between two graphs",
	.help = "List the functions or paths whose share changed most from graph OLD to graph NEW.\n\n"
		"  --by KEY            function (default) or path\n"
		"  --depth COUNT       by path, with that many callers (default 2)\n"
		"  --sort KEY          by the change in self (default) or total\n"
		"  --absolute          do not normalise: changes are shares of OLD's total\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT,
	.default_limit = 20,
	.least_args = 1,
	.most_args = 1,
	.options = (const struct option[]){ { "by", required_argument, NULL, OPTION_BY },
					    { "depth", required_argument, NULL, OPTION_DEPTH },
					    { "sort", required_argument, NULL, OPTION_SORT },
					    { "absolute", no_argument, NULL, OPTION_ABSOLUTE },
					    { 0 } },
	.set_option = set_option,
	.run = run,
};
