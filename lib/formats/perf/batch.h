/*
 * batch.h: samples that wait for their frames, with equal ones added up.
 *
 * Waiting lets debug files load while records are read, and most stacks come many times.
 */
#ifndef CSG_FORMATS_PERF_BATCH_H
#define CSG_FORMATS_PERF_BATCH_H

#include "base/buffer.h"
#include "formats/perf/user_stack.h"

/* A sample whose stack is still addresses, leaf first. All is borrowed. */
struct raw_sample {
	const struct address_space *space;
	const struct stack_address *addresses;
	struct stack_top top;
	const struct sample_value *values;
	uint32_t address_count, value_count;
	uint32_t command, pid, tid;
	bool is_cut_short; /* whatever its frames turn out to be */
	uint64_t repeats;
};

/* A zeroed one is empty. */
struct sample_batch {
	VEC(struct batch_group) groups; /* of samples that differ only in their leaf and top */
	VEC(struct batch_leaf) leaves;
	struct map group_ids, leaf_ids; /* by hash */
	size_t next_group;
	struct map spaces; /* by version */
	VEC(const struct address_space *) copies;
	struct arena arena;
};

/* Copies it, and its space once a version. Returns 1 for the first of its kind, else 0, or -1. */
int batch_add(struct sample_batch *batch, const struct raw_sample *sample, struct diag *diag);
/* Once all are added: takes out a sample, borrowed until the next call. False if none is left. */
bool batch_take(struct sample_batch *batch, struct raw_sample *out);
bool batch_is_full(const struct sample_batch *batch);
/* Leaves the batch empty and usable. */
void batch_free(struct sample_batch *batch);

#endif
