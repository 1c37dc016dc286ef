/* sequential.h: an interval on a median that holds however often one looks before stopping. */
#ifndef CSG_STATS_SEQUENTIAL_H
#define CSG_STATS_SEQUENTIAL_H

#include "stats/sample.h"

/* Set the confidence, above 0 and below 1, and zero the rest. */
struct sequential {
	double confidence;
	VEC(double) sorted;
	size_t rank; /* of each bound, from its end; 0 while there is none */
};

/* The ratio must be positive, and independent of the earlier ones. */
int sequential_add(struct sequential *s, double ratio, struct diag *diag);
/* Needs one ratio. With that confidence, every interval so far and to come holds the median. */
struct estimate sequential_interval(const struct sequential *s);
/* By what fraction the upper bound exceeds the lower; infinite while there are none. */
double sequential_width(const struct sequential *s);
void sequential_free(struct sequential *s);

#endif
