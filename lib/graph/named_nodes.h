/* named_nodes.h: for each name, its nodes and the nodes that they call, both in preorder. */
#ifndef CSG_GRAPH_NAMED_NODES_H
#define CSG_GRAPH_NAMED_NODES_H

#include "graph/places.h"

/* Where a name's part of each list starts. It ends where the next name's does. */
struct name_run {
	uint32_t first_node, first_callee;
};

struct named_callee {
	uint32_t node;
	uint32_t caller; /* its parent, as an index of `nodes` */
};

struct named_nodes {
	VEC(struct name_run) runs; /* by string, and one more */
	u32_vec nodes;
	VEC(struct named_callee) callees;
};

/* Free them even if this fails. */
int named_nodes_init(struct named_nodes *n, const struct places *p, struct diag *diag);
void named_nodes_free(struct named_nodes *n);

#endif
