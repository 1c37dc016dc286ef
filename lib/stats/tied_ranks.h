/* tied_ranks.h: the exact distribution of a rank sum when some ranks are shared. */
#ifndef CSG_STATS_TIED_RANKS_H
#define CSG_STATS_TIED_RANKS_H

#include <stddef.h>
#include <stdint.h>

enum { TIED_RANKS_MOST = 50 };

struct tail_counts {
	uint64_t at_most, at_least;
};

/*
 * Of the ways to choose `chosen` of the scores, counts those whose sum is at most, and at least,
 * `sum`. The scores are doubled midranks, ascending: at most TIED_RANKS_MOST of them.
 */
struct tail_counts tied_ranks_tails(const int *scores, int count, int chosen, int sum);

#endif
