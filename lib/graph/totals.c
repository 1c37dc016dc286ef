#include "graph/totals.h"

void graph_group_totals(const struct graph *g, uint32_t column, const uint32_t *group_of,
			struct group_total *totals)
{
	for (uint32_t node = 1; node < g->node_count; node++) {
		struct group_total *group = &totals[group_of[graph_node_frame(g, node)]];

		add_wrapping(&group->self, graph_node_self(g, column, node));
		if (node < group->covered_to)
			continue;
		group->covered_to = graph_node_end(g, node);
		add_wrapping(&group->total, graph_nodes_weight(g, column, node, group->covered_to));
	}
}
