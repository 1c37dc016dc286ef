#include "graph/lines.h"

#include "graph/tally.h"

static int add_node(const struct graph *g, uint32_t column, uint32_t node, struct tally *totals,
		    line_weights *out, struct diag *diag)
{
	struct frame frame = graph_frame(g, graph_node_frame(g, node));
	struct function function = graph_function(g, frame.function);
	struct line_weight line = { .key = pair_of(function.file, frame.line),
				    .file = function.file,
				    .line = frame.line,
				    .first_line = function.first_line };
	uint32_t id;

	if (tally_add(totals, line.file, line.line, g, node, graph_node_total(g, column, node), &id,
		      diag) < 0 ||
	    (id == out->len && vec_push(out, line, diag) < 0))
		return -1;
	out->at[id].total = totals->rows.at[id].weight;
	add_wrapping(&out->at[id].self, graph_node_self(g, column, node));
	return 0;
}

int lines_weigh(const struct graph *g, uint32_t column, const u32_vec *nodes, line_weights *out,
		struct diag *diag)
{
	struct tally totals = { 0 };
	int rc = vec_reserve(out, 1, diag);

	for (size_t i = 0; rc == 0 && i < nodes->len; i++)
		rc = add_node(g, column, nodes->at[i], &totals, out, diag);
	tally_free(&totals);
	return rc < 0 ? -1 : vec_sort_by_key(out, diag);
}
