/* layout.h: where each part of a call tree goes in its graph file. */
#ifndef CSG_GRAPH_LAYOUT_H
#define CSG_GRAPH_LAYOUT_H

#include "base/buffer.h"
#include "graph/ranking.h"
#include "profile/calltree.h"

struct layout {
	const struct profile *profile;
	const struct calltree *tree;
	const u32_vec *columns; /* the profile's ids of the columns to keep, in order */
	struct ranking ranking;
	uint32_t node_count;
	/* By the tree's node: */
	uint32_t *size;	    /* itself and its descendants; 0 if none of them has a value */
	uint32_t *position; /* in preorder, with children in order of frame */
	uint32_t *scratch;  /* node_count numbers at least, for any use */
	struct arena arena;
};

/* Takes the first three fields as given. Free l->arena afterwards, even if this fails. */
int layout_compute(struct layout *l, struct diag *diag);
/* Whether a kept column has a value other than 0 for the stack. */
bool layout_keeps_stack(const struct layout *l, uint32_t stack);
/* Fills the empty *image with the file, and uses up the layout. */
int layout_write(struct layout *l, struct buffer *image, struct diag *diag);

#endif
