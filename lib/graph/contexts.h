/*
 * contexts.h: finds the calls whose heat depends on who called their function.
 *
 * If callers did not matter, the call f:15 -> g would take the same part of f's weight in every
 * context. A call's excess sums, over the contexts, what it takes beyond that part, less a margin
 * for chance in each. So it is a weight, which a profile without contexts puts in the wrong place.
 */
#ifndef CSG_GRAPH_CONTEXTS_H
#define CSG_GRAPH_CONTEXTS_H

#include "graph/places.h"

struct call_context {
	uint32_t node;	  /* of the function that makes the call, in this context */
	int64_t function; /* the weight of that function here */
	int64_t call;	  /* and of the call */
};

struct sensitive_call {
	uint32_t node;	  /* of the callee, in any context */
	uint32_t callers; /* how many make up a context */
	int64_t excess;
	struct call_context hot, cold; /* furthest above and below the overall part, by weight */
};

typedef VEC(struct sensitive_call) sensitive_calls;

/* Fills the empty *out, largest excess first. Contexts have 1 to `depth` callers. */
int contexts_rank(const struct places *p, uint32_t column, uint32_t depth, sensitive_calls *out,
		  struct diag *diag);

#endif
