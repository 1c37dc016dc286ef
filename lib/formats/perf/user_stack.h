/* user_stack.h: the return addresses in a sample's registers and stack bytes. */
#ifndef CSG_FORMATS_PERF_USER_STACK_H
#define CSG_FORMATS_PERF_USER_STACK_H

#include "formats/perf/stack.h"

enum { STACK_TOP_BYTES = 128 };

/*
 * What it takes to find, later, the innermost callers that a walk of frame pointers missed.
 * Words that point to no code are zeroed, so that samples from the same place stay equal.
 */
struct stack_top {
	const struct unwind_machine *machine; /* NULL if the sample has no top */
	uint64_t link;			      /* arm64's link register */
	uint64_t record_at;		      /* the frame pointer, as an offset in bytes */
	struct span bytes;		      /* borrowed */
};

/* A zeroed one is ready. */
struct user_unwinder {
	VEC(struct recent_rule) recent; /* a cache, by hash of the address */
	struct map rule_ids;		/* by site */
	VEC(const struct unwind_rule *) rules;
	struct arena arena;
	uint64_t top[STACK_TOP_BYTES / sizeof(uint64_t)];
};

/* Whether the event's samples hold what it takes, for a machine that we know. */
bool user_stack_is_recorded(const struct perf_event_attr *attr);
/* Appends the user addresses, leaf first. Returns 1 if the bytes ran out, else 0, or -1. */
int user_stack_unwind(struct user_unwinder *unwinder, struct stack_resolver *resolver,
		      const struct address_space *space, const struct perf_event_attr *attr,
		      const struct perf_record *record, stack_address_vec *out, struct diag *diag);
/* For a sample with these walked addresses. The result is borrowed until the next call. */
struct stack_top user_stack_top(struct user_unwinder *unwinder, const struct address_space *space,
				const struct perf_event_attr *attr,
				const struct perf_record *record, const stack_address_vec *walked);
/* Inserts the callers that top shows and the walk missed. */
int user_stack_complete(struct user_unwinder *unwinder, struct stack_resolver *resolver,
			const struct address_space *space, const struct stack_top *top,
			stack_address_vec *walked, struct diag *diag);
void user_unwinder_free(struct user_unwinder *unwinder);

#endif
