#include "stats/sequential.h"

#include <math.h>

/* Any value keeps the confidence. This one gives bounds by 10 ratios, and good ones at hundreds. */
#define PRIOR 3.0

static double log_beta(double a, double b)
{
	int sign;

	return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

/*
 * Ratios fall below their median as a fair coin falls. The odds for a coin with a Beta(PRIOR,
 * PRIOR) bias against the fair one are then a martingale of mean 1, which by Ville's inequality
 * ever reaches 1 / alpha with a chance of at most alpha.
 */
static bool too_few_below(size_t below, size_t count, double confidence)
{
	double log_odds = log_beta(PRIOR + (double)below, PRIOR + (double)(count - below)) -
			  log_beta(PRIOR, PRIOR) + (double)count * M_LN2;

	return 2 * below + 1 < count && log_odds >= -log(1 - confidence);
}

int sequential_add(struct sequential *s, double ratio, struct diag *diag)
{
	size_t at = s->sorted.len;

	if (vec_push(&s->sorted, ratio, diag) < 0)
		return -1;
	for (; at > 0 && s->sorted.at[at - 1] > ratio; at--)
		s->sorted.at[at] = s->sorted.at[at - 1];
	s->sorted.at[at] = ratio;
	while (too_few_below(s->rank, s->sorted.len, s->confidence))
		s->rank++;
	return 0;
}

struct estimate sequential_interval(const struct sequential *s)
{
	struct sorted_sample all = { s->sorted.at, s->sorted.len };

	if (s->rank == 0)
		return (struct estimate){ sample_median(all), -INFINITY, INFINITY };
	return (struct estimate){ sample_median(all), all.at[s->rank - 1],
				  all.at[all.count - s->rank] };
}

double sequential_width(const struct sequential *s)
{
	if (s->rank == 0)
		return INFINITY;
	struct estimate ratio = sequential_interval(s);

	return ratio.high / ratio.low - 1;
}

void sequential_free(struct sequential *s)
{
	vec_free(&s->sorted);
	s->rank = 0;
}
