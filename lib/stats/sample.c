#include "stats/sample.h"

#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "base/util.h"
#include "stats/distribution.h"

enum { SMALL_SORT = 64, EXACT_MEDIAN_RANKS = 30 };

#define SIGN_BIT (UINT64_C(1) << 63)

/* Insertion by minima and maxima: measurements come in an order that no branch can predict. */
static void sort_small(double *values, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		double value = values[i], above = INFINITY;

		for (size_t j = i; j > 0; j--) {
			double below = values[j - 1], capped = MIN(above, value);

			values[j] = MAX(below, capped);
			above = below;
		}
		values[0] = MIN(above, value);
	}
}

static int sort_large(struct sample_sorter *sorter, double *values, size_t count, struct diag *diag)
{
	if (vec_reserve(&sorter->keys, count, diag) < 0)
		return -1;
	uint64_t *keys = sorter->keys.at;

	memcpy(keys, values, count * sizeof *keys);
	for (size_t i = 0; i < count; i++)
		keys[i] = keys[i] & SIGN_BIT ? ~keys[i] : keys[i] | SIGN_BIT;
	if (sort_u64(keys, count, 0, &sorter->scratch, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		keys[i] = keys[i] & SIGN_BIT ? keys[i] ^ SIGN_BIT : ~keys[i];
	memcpy(values, keys, count * sizeof *keys);
	return 0;
}

int sample_sort(struct sample_sorter *sorter, double *values, size_t count, struct diag *diag)
{
	bool sorted = true;

	for (size_t i = 0; i < count; i++) {
		if (isnan(values[i]))
			return 1;
		sorted &= i == 0 || values[i - 1] <= values[i];
	}
	if (sorted)
		return 0;
	if (count > SMALL_SORT)
		return sort_large(sorter, values, count, diag);
	sort_small(values, count);
	return 0;
}

void sample_sorter_free(struct sample_sorter *sorter)
{
	vec_free(&sorter->keys);
	vec_free(&sorter->scratch);
}

/* Hyndman and Fan's eighth quantile, spelt so that it rounds as in Go's benchstat. */
double sample_median(struct sorted_sample sample)
{
	double rank = 1.0 / 3 + 0.5 * ((double)sample.count + 1.0 / 3);
	size_t whole = (size_t)rank;

	if (whole >= sample.count)
		return sample.at[sample.count - 1];
	if (whole < 1)
		return sample.at[0];
	double below = sample.at[whole - 1], above = sample.at[whole];

	if (!isfinite(above - below))
		return sample.at[(sample.count - 1) / 2] / 2 + sample.at[sample.count / 2] / 2;
	return below + (rank - (double)whole) * (above - below);
}

double sample_mode(struct sorted_sample sample)
{
	double mode = sample.at[0];
	size_t most = 1, run = 1;

	for (size_t i = 1; i < sample.count; i++) {
		run = sample.at[i] == sample.at[i - 1] ? run + 1 : 1;
		if (run > most) {
			most = run;
			mode = sample.at[i];
		}
	}
	return mode;
}

/*
 * Of two equally likely ranks either is right. Go's benchstat takes the lower, except where
 * rounding tips it; bit k says that it does for rank k.
 */
static bool tie_goes_up(size_t count, size_t rank)
{
	static const uint16_t also[EXACT_MEDIAN_RANKS + 1] = {
		[22] = 0x0400, [24] = 0x0800, [25] = 0x0400, [26] = 0x0400,
		[27] = 0x0c00, [28] = 0x3400, [29] = 0x2460, [30] = 0x6560,
	};

	return count >= 21 && rank < count && ((0x0094U | also[count]) >> rank & 1);
}

static struct rank_range exact_ranks(size_t count, double confidence)
{
	struct rank_range range = { count / 2, count / 2 + 1 };
	double wanted = ldexp(confidence, (int)count), covered = binomial(count, range.low);

	while (covered < wanted) {
		double down = range.low > 0 ? binomial(count, range.low - 1) : 0;
		double up = binomial(count, range.high);

		if (up > down || (up == down && tie_goes_up(count, range.low - 1)))
			range.high++;
		else
			range.low--;
		covered += MAX(up, down);
	}
	return range;
}

static struct rank_range approximate_ranks(size_t count, double confidence)
{
	double mean = (double)count / 2, deviation = sqrt((double)count) / 2;
	double edge = mean + deviation * normal_quantile((1 - confidence) / 2);
	double low = floor(edge - 0.5) + 1, high = ceil(2 * mean - edge - 0.5) + 1;
	double below = normal_below((low - 0.5 - mean) / deviation);
	double cover = normal_below((high - 0.5 - mean) / deviation) - below;
	double narrower = normal_below((high - 1.5 - mean) / deviation) - below;

	if (confidence <= narrower && narrower < cover)
		high--;
	return (struct rank_range){ (size_t)MAX(low, 0), (size_t)high };
}

struct rank_range median_ranks(size_t count, double confidence)
{
	if (confidence >= 1)
		return (struct rank_range){ 0, count + 1 };
	return count <= EXACT_MEDIAN_RANKS ? exact_ranks(count, confidence)
					   : approximate_ranks(count, confidence);
}
