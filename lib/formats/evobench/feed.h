/* feed.h: checks that the lines of an evobench log fit together, and nests their scopes. */
#ifndef CSG_FORMATS_EVOBENCH_FEED_H
#define CSG_FORMATS_EVOBENCH_FEED_H

#include "formats/bad_lines.h"
#include "formats/evobench/line.h"

/* The parsed lines of one block, with the strings of this and earlier ones. */
struct evo_block {
	VEC(struct evo_line) lines;
	struct evo_texts texts;
	u32_vec strings; /* by text: 1 + its id in the model, or 0 */
};

struct evo_thread {
	struct track *track; /* NULL if this entry is free */
	uint32_t tid;
	bool has_started;
	u64_vec start_lines; /* of its open scopes */
};

/* Set the first three fields and zero the rest. */
struct evo_feed {
	struct span_model *model;
	struct nesting *nesting;
	struct bad_lines bad;

	uint64_t line;	       /* the last that was fed */
	uint64_t message_line; /* the same, but for blank ones; 0 before the first */
	bool has_ended;	       /* that was TEnd */
	int64_t start_ns;
	VEC(struct evo_thread) threads;
	u32_vec free_threads;
	struct map by_tid;
	uint64_t cut_off; /* scopes that had no end */
};

int evo_feed_block(struct evo_feed *f, struct evo_block *block, struct diag *diag);
int evo_feed_end(struct evo_feed *f, struct diag *diag);
/* Frees the nesting too. */
void evo_feed_free(struct evo_feed *f);

#endif
