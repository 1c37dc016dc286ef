/* rank_test.h: the Mann-Whitney test, and the interval on a ratio that inverting it gives. */
#ifndef CSG_STATS_RANK_TEST_H
#define CSG_STATS_RANK_TEST_H

#include "base/arena.h"
#include "stats/sample.h"

enum { RANK_EXACT_MOST = 50 };

/* The distributions met so far, by the smaller and the larger size. A zeroed one is empty. */
struct rank_tables {
	const double *chances[RANK_EXACT_MOST + 1][RANK_EXACT_MOST + 1];
	const double *cumulative[RANK_EXACT_MOST + 1][RANK_EXACT_MOST + 1];
	double tail, quantile; /* the last normal quantile that was needed */
	struct arena arena;
};

struct rank_result {
	double p;  /* two-sided */
	int shift; /* 1 if the second sample tends to be the greater, -1 if the first, or 0 */
	bool all_equal;
};

/* Exact for up to 50 values a side, or 25 with ties; past that, by the normal approximation. */
int rank_test(struct rank_tables *tables, struct sorted_sample before, struct sorted_sample after,
	      struct rank_result *out, struct diag *diag);
/* The p that samples of these sizes are sure to reach when they do not overlap at all. */
double rank_test_least_p(size_t before, size_t after);
/*
 * Sets the bounds of *ratio to those of the factor that turns `before` into `after`, or to NaN if
 * a value is negative. It leaves the centre alone.
 */
int rank_ratio_bounds(struct rank_tables *tables, struct sorted_sample before,
		      struct sorted_sample after, double confidence, struct estimate *ratio,
		      struct diag *diag);
void rank_tables_free(struct rank_tables *tables);

#endif
