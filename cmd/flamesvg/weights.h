/* weights.h: how much each node of the tree weighs, with all that it calls. */
#ifndef CSG_FLAMESVG_WEIGHTS_H
#define CSG_FLAMESVG_WEIGHTS_H

#include "stacks.h"

typedef VEC(double) real_vec;

struct weights {
	real_vec total;	 /* by node */
	real_vec before; /* the same for the older profile of a differential one; else empty */
	struct span type, unit; /* of the column; borrowed from the stacks */
};

/* Fails, saying why, if there is nothing to draw. */
int weights_sum(struct weights *w, const struct stacks *s, struct diag *diag);
void weights_free(struct weights *w);

#endif
