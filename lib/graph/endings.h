/* endings.h: the samples, grouped by the path with which their stacks end. */
#ifndef CSG_GRAPH_ENDINGS_H
#define CSG_GRAPH_ENDINGS_H

#include "graph/query.h"

/* Stacks end alike if they have the same names, and the same lines in all but the last frame. */
struct ending {
	uint64_t key; /* private */
	int64_t weight;
	uint32_t node; /* where one of its stacks ends */
};

/* Zero it at first, and free `list` in the end. */
struct endings {
	VEC(struct ending) list; /* by the size of their weights, largest first; none is 0 */
	uint64_t magnitude;	 /* the sum of those sizes */
};

/*
 * Compares the last `depth` frames, or for 0 whole stacks. `within`, unless NULL, keeps only the
 * samples that contain that path.
 */
int endings_find(const struct graph *g, uint32_t column, uint32_t depth,
		 const struct path_nodes *within, struct endings *out, struct diag *diag);
/* How few of the first endings hold that share of the magnitude. */
size_t endings_covering(const struct endings *e, double share);

#endif
