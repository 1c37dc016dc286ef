#include "stats/pair_ratios.h"

#include <math.h>
#include <string.h>

#include "base/util.h"

/* How the ratios lie around a pivot. */
struct split {
	uint64_t at_most;
	double last_within, first_beyond;
};

static double ratio_of(double before, double after)
{
	return before == after ? 1 : fabs(after / before); /* -0 is 0 */
}

static struct split split_at(struct sorted_sample before, struct sorted_sample after, double pivot)
{
	struct split split = { 0, 0, INFINITY };
	size_t j = 0;

	for (size_t i = 0; i < before.count; i++) {
		for (; j < after.count; j++) {
			double ratio = ratio_of(before.at[i], after.at[j]);

			if (ratio > pivot) {
				split.first_beyond = MIN(split.first_beyond, ratio);
				break;
			}
			split.last_within = MAX(split.last_within, ratio);
		}
		split.at_most += j;
	}
	return split;
}

/* Halves the doubles between the two, so a search ends within 64 steps. It is less than high. */
static double midway(double low, double high)
{
	uint64_t low_bits, high_bits;

	memcpy(&low_bits, &low, sizeof low);
	memcpy(&high_bits, &high, sizeof high);
	low_bits += (high_bits - low_bits) / 2;
	memcpy(&low, &low_bits, sizeof low);
	return low;
}

double pair_ratio_at(struct sorted_sample before, struct sorted_sample after, uint64_t rank)
{
	double low = ratio_of(before.at[before.count - 1], after.at[0]);
	double high = ratio_of(before.at[0], after.at[after.count - 1]);

	while (low < high) {
		struct split split = split_at(before, after, midway(low, high));

		if (split.at_most >= rank)
			high = split.last_within;
		else
			low = split.first_beyond;
	}
	return low;
}
