/*
 * matcher.h: finds where a path occurs in the tree, and weighs it.
 *
 * The index gives the nodes of the last frame; each earlier frame keeps those whose next ancestor
 * fits. Every such set is remembered and grouped once by that ancestor's frame, so paths that end
 * alike share the work, and in a long batch a path costs one hash look-up for each frame.
 */
#ifndef CSG_GRAPH_MATCHER_H
#define CSG_GRAPH_MATCHER_H

#include "base/map.h"
#include "graph/selector.h"

/* One frame of a path. Equal ids must stand for equal ranges. */
struct path_step {
	uint32_t id;
	uint32_t range_count;
	const struct frame_range *ranges;
};

struct path_weight {
	int64_t weight;
	bool sampled; /* by a sample whose value is not 0, though the values may cancel */
};

/* Set graph and column, and zero the rest. One serves one thread. */
struct matcher {
	const struct graph *graph;
	uint32_t column;
	size_t cache_limit; /* in bytes; 0 chooses one by the size of the graph */

	/* Private. */
	VEC(struct match_set) sets;
	struct map extensions; /* from a set and a step's id to a set */
	struct arena arena;
	u64_vec keys, scratch;
	u32_vec parents;
};

/* steps are caller first, and there is at least one. */
int matcher_weigh(struct matcher *m, const struct path_step *steps, size_t count,
		  struct path_weight *out, struct diag *diag);
/* Replaces *nodes with the last node of each occurrence, in preorder. Remembers nothing. */
int matcher_find(struct matcher *m, const struct path_step *steps, size_t count, u32_vec *nodes,
		 struct diag *diag);
void matcher_free(struct matcher *m);

#endif
