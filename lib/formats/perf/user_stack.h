/* user_stack.h: the return addresses in the registers and stack bytes of --call-graph dwarf. */
#ifndef CSG_FORMATS_PERF_USER_STACK_H
#define CSG_FORMATS_PERF_USER_STACK_H

#include "formats/perf/stack.h"

/* A zeroed one is ready. */
struct user_unwinder {
	VEC(struct recent_rule) recent; /* a cache, by hash of the address */
	struct map rule_ids;		/* by site */
	VEC(const struct unwind_rule *) rules;
	struct arena arena;
};

/* Whether the event's samples hold what it takes, for a machine that we know. */
bool user_stack_is_recorded(const struct perf_event_attr *attr);
/* Appends the sample's user addresses, leaf first. Returns 1 if the bytes ran out, else 0, or -1.
 */
int user_stack_unwind(struct user_unwinder *unwinder, struct stack_resolver *resolver,
		      const struct address_space *space, const struct perf_event_attr *attr,
		      const struct perf_record *record, stack_address_vec *out, struct diag *diag);
void user_unwinder_free(struct user_unwinder *unwinder);

#endif
