/* counts.h: advice as the execution counts that every compiler's sample profile holds. */
#ifndef CSG_ADVICE_COUNTS_H
#define CSG_ADVICE_COUNTS_H

#include "advice/policy.h"

/* No back end takes this count for cold. */
#define COUNT_IN_DOUBT 1000

struct call_count {
	uint32_t site, path;
	uint64_t entries;
};

struct line_count {
	uint32_t place;
	uint64_t count;
	size_t first_call, end_call; /* its run of the calls */
};

/* A zeroed one is empty. */
struct body_counts {
	VEC(struct line_count) lines; /* by place */
	VEC(struct call_count) calls; /* that ran, by line */
};

/* Whether a profile can hold the name. */
typedef bool name_filter(struct span name);

/* Only code that never ran gets 0. */
uint64_t count_of_rate(double rate);
uint64_t count_of_entries(const struct advice *advice, uint32_t path);
/* Replaces *counts with those of the path's body. */
int counts_of_body(struct body_counts *counts, const struct advice *advice, uint32_t path,
		   struct diag *diag);
void counts_free(struct body_counts *counts);

/* Whether the path's function is known and can be named. */
bool counts_can_name(const struct advice *advice, uint32_t path, name_filter *can_name);
/* Whether the path is a copy that a profile nests in its parent. */
bool counts_is_nested(const struct advice *advice, uint32_t path, name_filter *can_name);
/*
 * Walks a function's own body and the copies nested in it, parents first. Returns the one after
 * path, or NO_ID at the end, and adds the change of depth to *depth.
 */
uint32_t counts_next_body(const struct advice *advice, uint32_t path, name_filter *can_name,
			  size_t *depth);

#endif
