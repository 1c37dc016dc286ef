/* outline.h: the heaviest functions, and the calls between them by caller's and callee's line. */
#ifndef CSG_GRAPH_OUTLINE_H
#define CSG_GRAPH_OUTLINE_H

#include "graph/places.h"

struct outline_function {
	uint32_t name;
	bool in_focus;
	int64_t self, total;
};

struct outline_edge {
	uint32_t caller, callee; /* among the functions */
	uint32_t caller_line, callee_line;
	bool skips; /* functions that were left out stand between the two */
	int64_t weight;
	int64_t arrow_weight; /* of all edges that differ from this one only in their lines */
};

struct outline {
	VEC(struct outline_function) functions; /* most important first */
	VEC(struct outline_edge) edges;		/* by arrow; arrows and edges heaviest first */
};

/*
 * Fills the zeroed *out with at most `limit` functions, or all for 0. Unless focus is NULL, only
 * the samples that pass through one of its nodes count. Those must be in order.
 */
int outline_build(const struct places *p, uint32_t column, const u32_vec *focus, size_t limit,
		  struct outline *out, struct diag *diag);
void outline_free(struct outline *o);

static inline bool outline_same_arrow(const struct outline_edge *a, const struct outline_edge *b)
{
	return a->caller == b->caller && a->callee == b->callee && a->skips == b->skips;
}

#endif
