/* stacks.h: the sink that adds samples up by the names of their frames. */
#ifndef CSG_FLAMESVG_STACKS_H
#define CSG_FLAMESVG_STACKS_H

#include "profile/calltree.h"

/* The name of a node that only takes up room: in a chart, a frame's own weight. */
#define NAME_OF_GAP 0

/* What a recording says of all the frames of one name. */
enum origin { ORIGIN_USER = 1, ORIGIN_KERNEL = 2, ORIGIN_JIT = 4, ORIGIN_CALLED = 8 };

struct stacks {
	struct sink sink;
	struct profile profile;
	struct calltree tree;
	const char *column_name; /* as the user gave it, or NULL */
	uint32_t column;	 /* the weight; NO_ID until an input has ended */
	bool reversed;		 /* leaves come first */
	bool in_order;		 /* only neighbours merge */
	u32_vec origins;	 /* by name: a set of enum origin; may be short */

	/* Private. */
	u32_vec name_of_frame; /* 0 until the frame is met */
	u32_vec names;	       /* of the last sample */
	uint32_t last_command;
	u32_vec runs; /* in order: the tree's frames for the last sample */
	u32_vec name_of_run;
};

int stacks_init(struct stacks *s, const char *column_name, bool reversed, bool in_order,
		struct diag *diag);
/* Also after a failed stacks_init. */
void stacks_free(struct stacks *s);

/* A string of the profile. The root has none. */
static inline uint32_t stacks_name(const struct stacks *s, uint32_t node)
{
	uint32_t frame = calltree_frame(&s->tree, node);

	return s->in_order ? s->name_of_run.at[frame] : frame;
}

#endif
