#include "graph/named_nodes.h"

/* Leaves in runs[name + 1] where the name's runs start, for deal_nodes to move to their ends. */
static void measure_runs(struct name_run *runs, const struct places *p)
{
	const struct graph *g = p->graph;
	struct name_run sum = { 0, 0 };

	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t parent = graph_node_parent(g, node);

		runs[places_node_name(p, node) + 1].first_node++;
		if (parent != 0)
			runs[places_node_name(p, parent) + 1].first_callee++;
	}
	for (uint32_t name = 0; name < g->string_count; name++) {
		struct name_run size = runs[name + 1];

		runs[name + 1] = sum;
		sum.first_node += size.first_node;
		sum.first_callee += size.first_callee;
	}
}

static void deal_nodes(struct named_nodes *n, const struct places *p, uint32_t *index_of)
{
	struct name_run *next = n->runs.at + 1;

	for (uint32_t node = 1; node < p->graph->node_count; node++) {
		uint32_t parent = graph_node_parent(p->graph, node);

		index_of[node] = next[places_node_name(p, node)].first_node++;
		n->nodes.at[index_of[node]] = node;
		if (parent != 0)
			n->callees.at[next[places_node_name(p, parent)].first_callee++] =
				(struct named_callee){ node, index_of[parent] };
	}
}

int named_nodes_init(struct named_nodes *n, const struct places *p, struct diag *diag)
{
	const struct graph *g = p->graph;
	u32_vec index_of = { 0 };

	*n = (struct named_nodes){ 0 };
	if (vec_resize(&n->runs, (size_t)g->string_count + 1, diag) < 0 ||
	    vec_reserve(&n->nodes, g->node_count, diag) < 0 ||
	    vec_reserve(&n->callees, g->node_count, diag) < 0 ||
	    vec_reserve(&index_of, g->node_count, diag) < 0)
		return -1;
	measure_runs(n->runs.at, p);
	deal_nodes(n, p, index_of.at);
	n->nodes.len = vec_last(&n->runs).first_node;
	n->callees.len = vec_last(&n->runs).first_callee;
	vec_free(&index_of);
	return 0;
}

void named_nodes_free(struct named_nodes *n)
{
	vec_free(&n->runs);
	vec_free(&n->nodes);
	vec_free(&n->callees);
}
