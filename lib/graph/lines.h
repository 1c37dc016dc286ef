/* lines.h: the weight of each source line of some nodes. */
#ifndef CSG_GRAPH_LINES_H
#define CSG_GRAPH_LINES_H

#include "graph/graph.h"

struct line_weight {
	uint64_t key; /* private */
	uint32_t file, line;
	uint32_t first_line; /* of its function; 0 if unknown */
	int64_t self, total;
};

typedef VEC(struct line_weight) line_weights;

/* The nodes must be in order. Fills the empty *out, by file and line. */
int lines_weigh(const struct graph *g, uint32_t column, const u32_vec *nodes, line_weights *out,
		struct diag *diag);

#endif
