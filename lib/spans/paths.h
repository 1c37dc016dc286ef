/* paths.h: the exclusive values of one thread by path, and the estimates that weights ask for. */
#ifndef CSG_SPANS_PATHS_H
#define CSG_SPANS_PATHS_H

#include "spans/sink.h"

/* Links are indexes in thread_paths.all. Index 0 is the thread itself, and ends a list. */
struct thread_path {
	uint32_t node, name;
	uint32_t name_slot;    /* dense on this thread; NO_ID for a key-value */
	struct span_pair pair; /* of a key-value */
	uint32_t parent, first_child, next_sibling;
	uint32_t scope_around; /* the parent, passing over key-values */
	uint64_t calls;
	int64_t measured[MEASURES];
	int64_t unlogged[MEASURES]; /* the estimate for the calls that were not logged */
};

struct thread_paths {
	VEC(struct thread_path) all;
	struct pair_ids children;
	struct map name_slots;
	bool has_weights;
};

int thread_paths_init(struct thread_paths *p, struct diag *diag);
void thread_paths_free(struct thread_paths *p);

/* Each sets *index to that child of `parent`, which it adds if need be. */
int thread_paths_scope(struct thread_paths *p, struct span_model *model, uint32_t parent,
		       uint32_t name, uint32_t *index, struct diag *diag);
int thread_paths_key_value(struct thread_paths *p, struct span_model *model, uint32_t parent,
			   struct span_pair pair, uint32_t *index, struct diag *diag);

int thread_paths_add(struct thread_paths *p, uint32_t index, const struct timed_span *span,
		     struct diag *diag);
/*
 * Settles the estimates and gives the sink every total. `idle` is what the thread spent in no
 * scope; it is lowered by what the estimates take of it. Call it once.
 */
int thread_paths_report(struct thread_paths *p, const struct span_thread *thread,
			int64_t idle[MEASURES], struct span_sink *sink, struct diag *diag);

#endif
