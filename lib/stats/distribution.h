/* distribution.h: the normal distribution, and binomial coefficients. */
#ifndef CSG_STATS_DISTRIBUTION_H
#define CSG_STATS_DISTRIBUTION_H

#include <stddef.h>

/* The chance that a standard normal value is below z. */
double normal_below(double z);
/* Its inverse, for a chance of at most a half. */
double normal_quantile(double chance);
/* The ways to choose k of n: 0 if k > n, exact up to n = 50, and infinite on overflow. */
double binomial(size_t n, size_t k);

#endif
