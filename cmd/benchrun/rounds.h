/* rounds.h: runs every variant once a round, in a new order each time, until it is enough. */
#ifndef CSG_BENCHRUN_ROUNDS_H
#define CSG_BENCHRUN_ROUNDS_H

#include "benchrun/runner.h"
#include "stats/sequential.h"

struct results {
	size_t rounds;
	u64_vec figures;	       /* by round, then by variant in the plan's order */
	VEC(struct sequential) ratios; /* of each later variant to the first, if a width is asked */
};

static inline uint64_t *results_at(const struct results *results, const struct plan *plan,
				   size_t round, size_t variant)
{
	return results->figures.at +
	       (round * plan->variants.len + variant) * (FIGURES + plan->events.len);
}

/* Fills zeroed results. Returns as runner_measure does. */
int rounds_run(const struct plan *plan, struct results *results, struct diag *diag);
/* That of the widest interval on a ratio. */
double results_width(const struct results *results);
void results_free(struct results *results);

#endif
