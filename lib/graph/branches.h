/* branches.h: the callers or callees of a path, merged over all the places where it occurs. */
#ifndef CSG_GRAPH_BRANCHES_H
#define CSG_GRAPH_BRANCHES_H

#include "graph/query.h"

enum branch_walk {
	BRANCH_CALLERS,
	BRANCH_CALLEES,
	/* Callees of the outermost occurrences only, so that a branch is the sum of its parts. */
	BRANCH_TREE,
};

struct branch_options {
	enum branch_walk walk;
	uint32_t column;
	uint32_t max_depth, max_width; /* levels, and branches from each; 0 for all */
	double min_share;	       /* of the trunk's total */
	bool merge_lines;	       /* one branch for a name, whatever the call site */
};

/* The trunk, at depth 0, or the branch above it made longer by one call. */
struct branch {
	int64_t total; /* of the samples that contain it, each once */
	int64_t self;  /* of those that end with it */
	uint32_t depth;
	uint32_t name; /* of the function that it adds */
	uint32_t line; /* of the call, in its caller; 0 if unknown */
	bool inlined;  /* the call is */
};

/* Zero it at first, and free `list` in the end. */
struct branches {
	VEC(struct branch) list; /* in preorder, the heaviest first; none but the trunk weighs 0 */
	size_t left_out;	 /* by max_width and min_share, not counting those below them */
};

/* Without a trunk, the callees start from the root of the graph. */
int branches_grow(const struct graph *g, const struct path_nodes *trunk,
		  const struct branch_options *options, struct branches *out, struct diag *diag);

#endif
