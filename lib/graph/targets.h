/* targets.h: where the calls through pointers go, overall and in each context. */
#ifndef CSG_GRAPH_TARGETS_H
#define CSG_GRAPH_TARGETS_H

#include "graph/places.h"

enum target_verdict { TARGET_STAYS, TARGET_DIRECT, TARGET_DIRECT_IN_CONTEXT };

struct call_target {
	uint32_t site;	  /* a place */
	uint32_t context; /* a node of the site that has the callers; 0 for all contexts together */
	uint32_t name, node; /* the target, and a node of it in this context */
	enum target_verdict verdict;
	bool recorded; /* the profile says that the site is indirect; else its callees suggest it */
	int64_t weight, context_weight, site_weight;
};

typedef VEC(struct call_target) call_targets;

/*
 * Fills the empty *out by site, context and target, each heaviest first; a site's overall rows
 * lead. A context is `depth` callers.
 */
int targets_list(const struct places *p, uint32_t column, uint32_t depth, call_targets *out,
		 struct diag *diag);

#endif
