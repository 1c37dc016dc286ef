/* spread.h: weighted integers, with their exact percentiles, mean and standard deviation. */
#ifndef CSG_STATS_SPREAD_H
#define CSG_STATS_SPREAD_H

#include "base/vec.h"

/* Percentiles are given in these parts of the whole, so 99.9% is 999000. */
#define SPREAD_WHOLE 1000000

struct spread_value {
	uint64_t value, weight;
};

/* A zeroed one is empty. A zero takes no room, and most other values four bytes. */
struct spread {
	uint64_t zeros;	 /* their weight */
	uint64_t weight; /* of `first`, and of each of `usual` */
	uint32_t first;	 /* kept here, as many have only one value; 0 until there is one */
	u32_vec usual;
	VEC(struct spread_value) others;
};

struct spread_figures {
	uint64_t least, most;
	double mean;
	double median;	  /* the mean of the middle two, if there are two */
	double deviation; /* of the population */
};

/* A value counts `weight` times. Weights must be positive, and their sum fit in 63 bits. */
static inline int spread_add(struct spread *s, uint64_t value, uint64_t weight, struct diag *diag)
{
	if (value == 0) {
		s->zeros += weight;
		return 0;
	}
	if (s->first == 0 && value <= UINT32_MAX) {
		s->first = (uint32_t)value;
		s->weight = weight;
		return 0;
	}
	if (weight == s->weight && value <= UINT32_MAX)
		return vec_push(&s->usual, (uint32_t)value, diag);
	return vec_push(&s->others, ((struct spread_value){ value, weight }), diag);
}

/*
 * Of n values in order, percentile p is the one at floor(p * (n - 1) + 0.5). `found` gets one for
 * each of the `count` percentiles. With no values everything is 0.
 */
int spread_describe(const struct spread *s, const uint32_t *percentiles, size_t count,
		    struct spread_figures *out, uint64_t *found, struct diag *diag);
void spread_free(struct spread *s);

#endif
