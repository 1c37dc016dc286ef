#include "stats/distribution.h"

#include <math.h>

#include "base/util.h"

double normal_below(double z)
{
	return erfc(-z / M_SQRT2) / 2;
}

double normal_quantile(double chance)
{
	double low = -40, high = 0;

	if (chance >= 0.5)
		return 0;
	for (int step = 0; step < 60; step++) {
		double middle = (low + high) / 2;

		if (normal_below(middle) < chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

double binomial(size_t n, size_t k)
{
	double ways = 1;

	if (k > n)
		return 0;
	for (size_t i = 0; i < MIN(k, n - k) && isfinite(ways); i++)
		ways = ways * (double)(n - i) / (double)(i + 1);
	return ways;
}
