/* text_stacks.h: what the readers of stacks printed a frame a line have in common. */
#ifndef CSG_FORMATS_TEXT_STACKS_H
#define CSG_FORMATS_TEXT_STACKS_H

#include "formats/bad_lines.h"
#include "formats/formats.h"

/* The first member of a reader's own struct, zeroed. text_stacks_read fills and frees it. */
struct text_stacks {
	struct sink *sink;
	const struct read_options *options;
	struct bad_lines bad;
	u32_vec frames;	    /* of the stack that is being read */
	struct buffer name; /* of the frame that is being read */
	/* If the reader adds none, there is the count column. */
	VEC(struct recording_column) columns;
	uint32_t count_column;
	uint64_t cut_short;

	/* Private. */
	struct buffer plain;	      /* a line without its colours */
	VEC(struct known_name) names; /* by string */
	/* The lines that gave frames before. */
	struct strtab line_texts;
	VEC(struct known_line) lines;
	u32_vec line_frames;
};

/* What read_line may return for a line that did nothing but append frames. */
enum { TEXT_FRAME_LINE = 1 };

/* The first two return 0, or -1 with *diag set. */
struct text_syntax {
	int (*read_line)(struct text_stacks *t, struct span line, struct diag *diag);
	int (*finish)(struct text_stacks *t, struct diag *diag); /* may be NULL */
	/*
	 * May be NULL. While it holds, a TEXT_FRAME_LINE always gives the same frames and keeps it
	 * true, so read_line sees that line only once.
	 */
	bool (*takes_frames)(const struct text_stacks *t);
	/*
	 * May be NULL. The start of a whole line, if all lines with that start mean the same while
	 * takes_frames holds; else the line.
	 */
	struct span (*key_of)(const struct text_stacks *t, struct span line);
};

/* What is known of a frame besides its name. Any field may be zeroed. */
struct text_frame {
	struct span module, file;
	enum module_kind kind;
	uint32_t line, flags;
};

int text_stacks_read(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		     const struct read_options *options, struct sink *sink, struct diag *diag);
/* Appends to t->name the name of a printed symbol that has no offset. */
void text_stacks_add_symbol(struct text_stacks *t, struct span symbol);
/* Appends the frame called t->name to t->frames, and empties the name. */
int text_stacks_push(struct text_stacks *t, struct text_frame given, struct diag *diag);
/* For a reader without takes_frames: the key, unless empty, gave the frames from `first` on. */
int text_stacks_remember(struct text_stacks *t, struct span key, size_t first, struct diag *diag);
/* Appends those frames again. Returns 1 if it did, and 0 if the key is not known. */
int text_stacks_recall(struct text_stacks *t, struct span key, struct diag *diag);
/* Reverses t->frames from `first` on. */
void text_stacks_reverse(struct text_stacks *t, size_t first);
/* Gives the sink t->frames, root first, with this value in the count column. */
int text_stacks_count(struct text_stacks *t, int64_t count, struct diag *diag);
int text_stacks_emit(struct text_stacks *t, const struct sample_value *values, size_t count,
		     struct diag *diag);
/* Sets the file and line from "FILE:LINE", if the text is that. */
bool text_frame_locate(struct text_frame *frame, struct span text);
/* span_next_line for recognisers: it also stops at a line of binary data. */
bool text_next_line(struct span *head, struct span *line);

#endif
