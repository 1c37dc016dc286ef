/* pair_ratios.h: order statistics of the ratios of all pairs, without listing the pairs. */
#ifndef CSG_STATS_PAIR_RATIOS_H
#define CSG_STATS_PAIR_RATIOS_H

#include "stats/sample.h"

/*
 * The rank-th smallest, from 1, of after[j] / before[i]. No value may be negative. Equal values,
 * zeros too, have the ratio 1.
 */
double pair_ratio_at(struct sorted_sample before, struct sorted_sample after, uint64_t rank);

#endif
