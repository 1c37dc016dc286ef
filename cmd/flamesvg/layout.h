/* layout.h: which frames are wide enough to draw, and where. */
#ifndef CSG_FLAMESVG_LAYOUT_H
#define CSG_FLAMESVG_LAYOUT_H

#include "weights.h"

struct box {
	uint32_t node, depth;
	double start; /* the weight to its left */
};

struct layout {
	VEC(struct box) boxes; /* from the root; each is followed by those that it calls */
	uint32_t max_depth;
	bool is_partial; /* some frames were too narrow */
};

/* Leaves out the frames that weigh less than `least`. */
int layout_build(struct layout *l, const struct stacks *s, const struct weights *w, double least,
		 struct diag *diag);
void layout_free(struct layout *l);

#endif
