/* diff.h: weighs the same functions or paths in two graphs. Only names count, since lines move. */
#ifndef CSG_GRAPH_DIFF_H
#define CSG_GRAPH_DIFF_H

#include "graph/places.h"

struct diff_side {
	const struct places *places;
	uint32_t column;
};

struct diff_row {
	int64_t self[2], total[2];
	uint32_t node[2]; /* one at which the path ends, or 0 if that graph has none */
};

typedef VEC(struct diff_row) diff_rows;

/* Fills the empty *out with a row for each run of callers + 1 names that either graph has. */
int diff_weigh(const struct diff_side sides[2], uint32_t callers, diff_rows *out,
	       struct diag *diag);

#endif
