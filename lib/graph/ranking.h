/*
 * ranking.h: renumbers what a graph uses of a profile in sorted order, so that the file does not
 * depend on the order in which things were first seen.
 */
#ifndef CSG_GRAPH_RANKING_H
#define CSG_GRAPH_RANKING_H

#include "profile/profile.h"

struct ranked_table {
	uint32_t *rank; /* by profile id. Before ranking_sort, set it to 1 for each id in use. */
	uint32_t *rows; /* in rank order: the fields with their ids renumbered, then the old id */
	uint32_t count, fields;
};

struct ranking {
	struct ranked_table strings, modules, functions, frames;
};

/* All memory comes from the arena. */
int ranking_init(struct ranking *r, const struct profile *p, struct arena *arena,
		 struct diag *diag);
/* Whatever a marked frame refers to is in use too. */
int ranking_sort(struct ranking *r, const struct profile *p, struct arena *arena,
		 struct diag *diag);

#endif
