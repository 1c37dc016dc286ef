/* sample.h: sorting measurements, and what one sorted sample says of its median. */
#ifndef CSG_STATS_SAMPLE_H
#define CSG_STATS_SAMPLE_H

#include "base/vec.h"

/* Borrowed values in ascending order: at least one, and no NaN. */
struct sorted_sample {
	const double *at;
	size_t count;
};

/* A bound that the samples are too few for is infinite. */
struct estimate {
	double centre, low, high;
};

/* Working space, kept from one sort to the next. A zeroed one is ready. */
struct sample_sorter {
	u64_vec keys, scratch;
};

/* Returns 0, or 1 with the values left alone if one is NaN, or -1 with *diag set. */
int sample_sort(struct sample_sorter *sorter, double *values, size_t count, struct diag *diag);
void sample_sorter_free(struct sample_sorter *sorter);

double sample_median(struct sorted_sample sample);
/* The commonest value; of several, the smallest. */
double sample_mode(struct sorted_sample sample);

/* Ranks count from 1. A low one of 0, or a high one past the count, stands for no bound. */
struct rank_range {
	size_t low, high;
};

/* The ranks of the values that enclose the true median with that confidence. */
struct rank_range median_ranks(size_t count, double confidence);

#endif
