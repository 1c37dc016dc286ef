#include "stats/spread.h"

#include <math.h>

#include "base/sort.h"
#include "base/util.h"

/*
 * Many values are first counted in bins, which widen with the distance from the least value as
 * floating-point numbers do. Only the bins that hold a wanted rank are then sorted.
 */
enum { FINE_BITS = 7, BIN_COUNT = (65 - FINE_BITS) << FINE_BITS, MANY_VALUES = 2048 };

struct bin {
	uint64_t weight, least, most;
	bool wanted;
};

typedef VEC(struct spread_value) value_vec;

static size_t value_count(const struct spread *s)
{
	return (s->first > 0) + s->usual.len + s->others.len + (s->zeros > 0);
}

static inline struct spread_value value_at(const struct spread *s, size_t i)
{
	if (s->first > 0 && i-- == 0)
		return (struct spread_value){ s->first, s->weight };
	if (i < s->usual.len)
		return (struct spread_value){ s->usual.at[i], s->weight };
	i -= s->usual.len;
	return i < s->others.len ? s->others.at[i] : (struct spread_value){ 0, s->zeros };
}

/* Returns the sum of the weights. */
static uint64_t find_moments(const struct spread *s, struct spread_figures *out)
{
	__extension__ unsigned __int128 sum = 0;
	uint64_t weight = 0, least = UINT64_MAX, most = 0;
	size_t count = value_count(s);
	double squares = 0, mean;

	for (size_t i = 0; i < count; i++) {
		struct spread_value v = value_at(s, i);

		weight += v.weight;
		sum += __extension__(unsigned __int128) v.value * v.weight;
		least = MIN(least, v.value);
		most = MAX(most, v.value);
	}
	mean = (double)((long double)sum / (long double)weight);
	for (size_t i = 0; i < count; i++) {
		struct spread_value v = value_at(s, i);
		double distance = (double)v.value - mean;

		squares += distance * distance * (double)v.weight;
	}
	*out = (struct spread_figures){ least, most, mean, 0, sqrt(squares / (double)weight) };
	return weight;
}

static size_t bin_of(uint64_t distance)
{
	unsigned shift = 63 - FINE_BITS - (unsigned)__builtin_clzll(distance | 1 << FINE_BITS);

	return ((size_t)shift << FINE_BITS) + (distance >> shift);
}

static void fill_bins(const struct spread *s, uint64_t least, struct bin *bins)
{
	for (size_t i = 0, count = value_count(s); i < count; i++) {
		struct spread_value v = value_at(s, i);
		struct bin *bin = &bins[bin_of(v.value - least)];

		bin->least = bin->weight > 0 ? MIN(bin->least, v.value) : v.value;
		bin->most = MAX(bin->most, v.value);
		bin->weight += v.weight;
	}
}

/* Gathers the values near each rank. The others are stood for by one value a bin. */
static int gather_near(const struct spread *s, uint64_t least, const u64_vec *ranks, value_vec *out,
		       struct diag *diag)
{
	struct bin *bins = calloc(BIN_COUNT, sizeof *bins);
	uint64_t before = 0;
	int rc = 0;

	if (!bins)
		return diag_no_memory(diag);
	fill_bins(s, least, bins);
	for (struct bin *bin = bins; rc == 0 && bin < bins + BIN_COUNT; bin++) {
		for (size_t i = 0; bin->least != bin->most && i < ranks->len; i++)
			bin->wanted |= ranks->at[i] - before < bin->weight;
		if (!bin->wanted && bin->weight > 0)
			rc = vec_push(out, ((struct spread_value){ bin->least, bin->weight }),
				      diag);
		before += bin->weight;
	}
	for (size_t i = 0, count = value_count(s); rc == 0 && i < count; i++) {
		struct spread_value v = value_at(s, i);

		if (bins[bin_of(v.value - least)].wanted)
			rc = vec_push(out, v, diag);
	}
	free(bins);
	return rc;
}

static int gather_all(const struct spread *s, value_vec *out, struct diag *diag)
{
	if (vec_reserve(out, value_count(s), diag) < 0)
		return -1;
	for (; out->len < value_count(s); out->len++)
		out->at[out->len] = value_at(s, out->len);
	return 0;
}

/* The weights are running sums. */
static uint64_t value_of_rank(const value_vec *sorted, uint64_t rank)
{
	size_t first = 0;

	for (size_t count = sorted->len; count > 1; count -= count / 2)
		first += sorted->at[first + count / 2 - 1].weight <= rank ? count / 2 : 0;
	return sorted->at[first].value;
}

/* Replaces each rank with its value. */
static int select_ranks(const struct spread *s, uint64_t least, u64_vec *ranks, struct diag *diag)
{
	value_vec values = { 0 };
	int rc = value_count(s) < MANY_VALUES ? gather_all(s, &values, diag)
					      : gather_near(s, least, ranks, &values, diag);

	if (rc == 0)
		rc = vec_sort_by_key(&values, diag);
	for (size_t i = 1; i < values.len; i++)
		values.at[i].weight += values.at[i - 1].weight;
	for (size_t i = 0; rc == 0 && values.len > 0 && i < ranks->len; i++)
		ranks->at[i] = value_of_rank(&values, ranks->at[i]);
	vec_free(&values);
	return rc;
}

static uint64_t rank_of(uint32_t percentile, uint64_t weight)
{
	return (uint64_t)((__extension__(unsigned __int128) percentile * (weight - 1) +
			   SPREAD_WHOLE / 2) /
			  SPREAD_WHOLE);
}

int spread_describe(const struct spread *s, const uint32_t *percentiles, size_t count,
		    struct spread_figures *out, uint64_t *found, struct diag *diag)
{
	u64_vec ranks = { 0 };
	uint64_t weight = 1;
	int rc;

	*out = (struct spread_figures){ 0 };
	if (value_count(s) == 1) {
		out->least = out->most = value_at(s, 0).value;
		out->mean = (double)out->least;
	} else if (value_count(s) > 1) {
		weight = find_moments(s, out);
	}
	if (out->least == out->most) {
		out->median = (double)out->least;
		for (size_t i = 0; i < count; i++)
			found[i] = out->least;
		return 0;
	}
	if (vec_resize(&ranks, count + 2, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		ranks.at[i] = rank_of(percentiles[i], weight);
	ranks.at[count] = (weight - 1) / 2;
	ranks.at[count + 1] = weight / 2;
	rc = select_ranks(s, out->least, &ranks, diag);
	for (size_t i = 0; i < count; i++)
		found[i] = ranks.at[i];
	out->median = ((double)ranks.at[count] + (double)ranks.at[count + 1]) / 2;
	vec_free(&ranks);
	return rc;
}

void spread_free(struct spread *s)
{
	vec_free(&s->usual);
	vec_free(&s->others);
}
