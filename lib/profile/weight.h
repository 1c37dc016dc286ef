/*
 * weight.h: which one column of a recording weighs its samples. An event has two columns: its
 * periods under its own name, and its count, as "NAME-samples" or, for the first, "samples".
 */
#ifndef CSG_PROFILE_WEIGHT_H
#define CSG_PROFILE_WEIGHT_H

#include "profile/sink.h"

/* A zeroed struct picks the default column. */
struct weight_choice {
	const char *event;  /* with or without perf's modifiers */
	const char *weight; /* "period" or "samples" of that event, or any column's type */
};

/* *event becomes the event's own column, and *column the weight. A failure lists what is there. */
int weight_choose(const struct profile *p, const struct recording *recording,
		  struct weight_choice choice, uint32_t *event, uint32_t *column,
		  struct diag *diag);
/* The column that counts the samples of an event, or NO_ID. */
uint32_t weight_count_column(const struct profile *p, const struct recording *recording,
			     uint32_t event);

static inline struct span weight_name(const struct profile *p, uint32_t column)
{
	return profile_string(p, profile_column(p, column)->type);
}

#endif
