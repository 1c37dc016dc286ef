#include "verbs.h"

#include "graph/totals.h"

static enum { TOP_BY_SELF, TOP_BY_TOTAL, TOP_BY_NAME } order;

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

static int total_by_name(const struct request *r, rows *list, struct diag *diag)
{
	const struct graph *g = &r->graph;
	struct arena arena = { 0 };
	uint32_t *name_of = arena_array(&arena, g->frame_count, sizeof *name_of, diag);
	struct group_total *totals = arena_zeroed(&arena, g->string_count, sizeof *totals, diag);
	int rc = -1;

	if (name_of && totals) {
		for (uint32_t frame = 0; frame < g->frame_count; frame++)
			name_of[frame] = graph_function_name(g, graph_frame_function(g, frame));
		graph_group_totals(g, r->column, name_of, totals);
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
		table_add_amount(&table, list.at[i].self, column->unit);
		table_add_share(&table, list.at[i].self, column->magnitude);
		table_add_amount(&table, list.at[i].total, column->unit);
		table_add_share(&table, list.at[i].total, column->magnitude);
		table_add_text(&table, graph_string(&r->graph, list.at[i].name));
	}
	table_finish(&table, &r->out);
	vec_free(&list);
	return rc;
}

static void set_option(int option, const char *argument)
{
	static const char *const orders[] = { "self", "total", "name", NULL };

	(void)option;
	order = cli_choice("--sort", argument, orders);
}

const struct verb top_verb = {
	.name = "top",
	.operands = "GRAPH",
	.summary = "the functions with the most weight",
	.help = "List the functions with the most weight.\n\n"
		"  --sort KEY          by self (default), total or name\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT,
	.default_limit = 20,
	.options =
		(const struct option[]){ { "sort", required_argument, NULL, OPTION_OWN }, { 0 } },
	.set_option = set_option,
	.run = run,
};
