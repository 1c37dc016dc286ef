/* rename_sink.h: a sink that renames the frames of each sample and passes it on. */
#ifndef CSG_SYMBOL_RENAME_SINK_H
#define CSG_SYMBOL_RENAME_SINK_H

#include "profile/sink.h"
#include "symbol/rename.h"

struct rename_sink {
	struct sink sink;

	/* Private. */
	struct sink *next;
	struct renamer renamer;
	VEC(struct renamed_frame) renamed; /* by frame; may be short */
	VEC(struct replacement) replacements;
	u32_vec stack;	 /* of the last sample, renamed */
	u32_vec depths;	 /* of that stack, after each of the sample's own frames */
	u32_vec buckets; /* beside the stack */
	struct buffer name;
};

/*
 * A renamed function keeps its linkage name, or gets its old name as one. Neighbours in one bucket
 * become one frame. Addresses of samples are dropped. next is borrowed, and shares its profile.
 */
void rename_sink_init(struct rename_sink *s, const struct rename_options *options,
		      struct sink *next);
void rename_sink_free(struct rename_sink *s);

#endif
