/* folded_line.h: the parts of one line of folded stacks. */
#ifndef CSG_FORMATS_FOLDED_LINE_H
#define CSG_FORMATS_FOLDED_LINE_H

#include "base/buffer.h"
#include "profile/folded_stacks.h"
#include "profile/sink.h"

/* The last stack that was read. A zeroed one is ready. */
struct folded_frames {
	struct buffer previous; /* its text */
	u32_vec frames;
	u32_vec frame_ends; /* where the text of each frame ends in that */
};

/* An empty line or a comment. */
bool folded_is_ignored(struct span line);
bool folded_split_weight(struct span line, struct span *stack, struct span *weight);
bool folded_parse_weight(struct span text, int64_t *whole, int64_t *parts);
/* Takes a last field that is a number off *line. */
bool folded_cut_number(struct span *line);
/* Whether the lines that start an input have two weights each. */
bool folded_looks_like_diff(struct span head);
/* Sets the sample's frames, which are borrowed until the next call. */
int folded_read_frames(struct folded_frames *r, struct profile *profile, struct span stack,
		       struct sample *sample, struct diag *diag);
void folded_frames_free(struct folded_frames *r);

#endif
