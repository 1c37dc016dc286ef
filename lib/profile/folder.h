/* folder.h: the sink that adds samples up by their printed stacks. */
#ifndef CSG_PROFILE_FOLDER_H
#define CSG_PROFILE_FOLDER_H

#include "profile/folded_stacks.h"
#include "profile/weight.h"

/* The frame that a sample with a command gets at its root. */
enum fold_root { FOLD_ROOT_COMMAND, FOLD_ROOT_PID, FOLD_ROOT_TID, FOLD_ROOT_NONE };
/* What follows a name: nothing, ":LINE" or ":FILE:LINE". */
enum fold_place { FOLD_PLACE_NONE, FOLD_PLACE_LINE, FOLD_PLACE_FILE };

/* A zeroed struct gives the defaults. What it points to must outlive the folder. */
struct fold_options {
	struct weight_choice choice;
	enum fold_root root;
	enum fold_place place;
	bool mark_kernel, mark_jit, mark_inlined; /* with _[k], _[j] and _[i] */
	bool addresses;				  /* in frames that have no symbol */
	bool no_modules;			  /* "module`name" becomes "name" */
	bool fold_recursion;			  /* equal neighbours become one frame */
	bool diff; /* the first input is one side, and the rest are the other */
	/* The innermost frame with one of these names becomes the root. */
	const char *const *skip_after;
	size_t skip_after_count;
};

/* Feed the sink, then write the stacks with folded_stacks_save. It must not move. */
struct folder {
	struct sink sink;
	struct profile profile;
	struct folded_stacks stacks;
	uint32_t column;    /* the weight, once an input with samples has ended; else NO_ID */
	uint64_t samples;   /* as the inputs had them */
	uint64_t totals[2]; /* by side: the sum of the sizes of the weights */

	/* Private. */
	struct fold_options options;
	uint32_t event;
	uint64_t samples_before; /* this input */
	u32_vec frame_names;	 /* by frame: 1 + its printed name, or 0 */
	struct strtab threads;
	u32_vec thread_names;
	u32_vec path; /* the last sample's root or NO_ID, then a name for each of its frames */
	u32_vec filtered;
	struct buffer text;
};

int folder_init(struct folder *f, const struct fold_options *options, struct diag *diag);
/* Also after a failed folder_init. */
void folder_free(struct folder *f);

#endif
