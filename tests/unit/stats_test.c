/* The statistics against brute force, on seeded samples. */
#include <math.h>

#include "stats/distribution.h"
#include "stats/holm.h"
#include "stats/pair_ratios.h"
#include "stats/rank_test.h"
#include "support/unit.h"

#define SAMPLE(...)                                                                                \
	((struct sorted_sample){ (const double[]){ __VA_ARGS__ },                                  \
				 sizeof((const double[]){ __VA_ARGS__ }) / sizeof(double) })

static struct rank_tables tables;

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void assert_near(double got, double want)
{
	if (got != want && !(fabs(got - want) <= 1e-9 * fabs(want)))
		fail_msg("got %.17g, expected %.17g", got, want);
}

static struct sorted_sample draw(uint64_t *seed, double *values, size_t count, uint32_t levels)
{
	for (size_t i = 0; i < count; i++)
		values[i] = random_below(seed, levels);
	qsort(values, count, sizeof *values, compare_doubles);
	return (struct sorted_sample){ values, count };
}

static double p_of(struct sorted_sample before, struct sorted_sample after)
{
	struct diag diag;
	struct rank_result result;

	assert_ok(rank_test(&tables, before, after, &result, &diag));
	return result.p;
}

static int doubled_u(const double *pool, size_t count, uint32_t chosen)
{
	int u = 0;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; chosen >> i & 1 && j < count; j++)
			if (!(chosen >> j & 1))
				u += 1 + COMPARE(pool[i], pool[j]);
	return u;
}

static double permutation_p(const double *pool, size_t first, size_t count)
{
	int seen = doubled_u(pool, count, (1U << first) - 1);
	double all = 0, at_most = 0, at_least = 0;

	for (uint32_t chosen = 0; chosen < 1U << count; chosen++) {
		if ((size_t)__builtin_popcount(chosen) != first)
			continue;
		int u = doubled_u(pool, count, chosen);

		all++;
		at_most += u <= seen;
		at_least += u >= seen;
	}
	return fmin(1, 2 * fmin(at_most, at_least) / all);
}

TEST(p_matches_every_permutation)
{
	static const uint32_t levels[] = { 2, 3, 5, 12, 1000000 };
	uint64_t seed = 1;

	assert_near(p_of(SAMPLE(1, 1, 2, 2, 2), SAMPLE(1, 1, 1)), 20.0 / 56);
	for (size_t trial = 0; trial < 1500; trial++) {
		size_t a = 1 + random_below(&seed, 8), b = 1 + random_below(&seed, 7);
		double pool[15];
		struct sorted_sample before = draw(&seed, pool, a, levels[trial % 5]);
		struct sorted_sample after = draw(&seed, pool + a, b, levels[trial % 5]);
		double want = permutation_p(pool, a, a + b);

		assert_near(p_of(before, after), want);
		assert_near(p_of(after, before), want);
	}
}

/* One plain table of rank sums, for sizes that cannot be enumerated. */
static double table_p(const double *pool, size_t first, size_t count)
{
	static double ways[26][2551];
	double at_most = 0, at_least = 0;
	size_t seen = 0;

	memset(ways, 0, sizeof ways);
	ways[0][0] = 1;
	for (size_t i = 0; i < count; i++) {
		size_t score = 1;

		for (size_t j = 0; j < count; j++)
			score += 1 + COMPARE(pool[i], pool[j]);
		seen += i < first ? score : 0;
		for (size_t k = first; k > 0; k--)
			for (size_t sum = score; sum < COUNT_OF(ways[0]); sum++)
				ways[k][sum] += ways[k - 1][sum - score];
	}
	for (size_t sum = 0; sum < COUNT_OF(ways[0]); sum++) {
		at_most += sum <= seen ? ways[first][sum] : 0;
		at_least += sum >= seen ? ways[first][sum] : 0;
	}
	return fmin(1, 2 * fmin(at_most, at_least) / binomial(count, first));
}

TEST(p_is_exact_up_to_the_limit)
{
	uint64_t seed = 2;

	for (uint32_t trial = 0; trial < 120; trial++) {
		size_t a = trial % 2 ? 25 : 1 + random_below(&seed, 25), b = 25 - trial % 3;
		double pool[50];
		struct sorted_sample before = draw(&seed, pool, a, 2 + trial * trial / 30);
		struct sorted_sample after = draw(&seed, pool + a, b, 2 + trial * trial / 20);

		assert_near(p_of(before, after), table_p(pool, a, a + b));
	}
}

TEST(a_large_decrease_has_the_p_of_the_same_increase)
{
	double values[200];

	for (size_t i = 0; i < COUNT_OF(values); i++)
		values[i] = (double)i;
	struct sorted_sample low = { values, 100 }, high = { values + 100, 100 };

	assert_true(p_of(high, low) > 0 && p_of(high, low) < 1e-30);
	assert_near(p_of(high, low), p_of(low, high));
	assert_near(p_of(high, low), rank_test_least_p(100, 100));
}

TEST(pair_ratios_match_the_sorted_list)
{
	uint64_t seed = 3;

	for (uint32_t trial = 0; trial < 300; trial++) {
		double x[9], y[9], all[81];
		struct sorted_sample before = draw(&seed, x, 1 + random_below(&seed, 9), 2 + trial);
		struct sorted_sample after = draw(&seed, y, 1 + random_below(&seed, 9), 2 + trial);
		size_t count = 0;

		for (size_t i = 0; i < before.count; i++)
			for (size_t j = 0; j < after.count; j++)
				all[count++] = x[i] == y[j] ? 1 : y[j] / x[i];
		qsort(all, count, sizeof *all, compare_doubles);
		for (size_t rank = 1; rank <= count; rank++)
			assert_true(pair_ratio_at(before, after, rank) == all[rank - 1]);
	}
}

TEST(sorting_matches_qsort_and_refuses_nan)
{
	struct sample_sorter sorter = { 0 };
	struct diag diag;
	uint64_t seed = 4;
	double got[300], want[300];

	for (size_t count = 1; count <= COUNT_OF(got); count++) {
		for (size_t i = 0; i < count; i++)
			got[i] = want[i] = 7 / ((double)random_below(&seed, 200) - 100);
		qsort(want, count, sizeof *want, compare_doubles);
		assert_int_equal(sample_sort(&sorter, got, count, &diag), 0);
		assert_memory_equal(got, want, count * sizeof *got);
	}
	got[7] = NAN;
	assert_int_equal(sample_sort(&sorter, got, 8, &diag), 1);
	sample_sorter_free(&sorter);
}

TEST(median_ranks_cover_the_median)
{
	for (size_t count = 1; count <= 200; count++) {
		struct rank_range range = median_ranks(count, 0.95);
		double ways = 0;

		for (size_t k = range.low; k < range.high; k++)
			ways += binomial(count, k);
		assert_true(ldexp(ways, -(int)count) >= 0.95);
		assert_int_equal(range.low >= 1 && range.high <= count, count >= 6);
	}
}

TEST(an_infinite_neighbour_leaves_the_median)
{
	const double values[] = { -INFINITY, 1, 2, INFINITY, INFINITY };

	assert_true(sample_median((struct sorted_sample){ values, 2 }) == -INFINITY);
	assert_true(sample_median((struct sorted_sample){ values, 5 }) == 2);
	assert_true(sample_median((struct sorted_sample){ values + 3, 2 }) == INFINITY);
}

TEST(holm_steps_down)
{
	double p[] = { 0.04, 0.01, 0.6, 0.03, 0.7 }, want[] = { 0.12, 0.05, 1, 0.12, 1 };
	double *places[] = { p, p + 1, p + 2, p + 3, p + 4 };

	holm_correct(places, COUNT_OF(places));
	for (size_t i = 0; i < COUNT_OF(p); i++)
		assert_near(p[i], want[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(p_matches_every_permutation),
		cmocka_unit_test(p_is_exact_up_to_the_limit),
		cmocka_unit_test(a_large_decrease_has_the_p_of_the_same_increase),
		cmocka_unit_test(pair_ratios_match_the_sorted_list),
		cmocka_unit_test(sorting_matches_qsort_and_refuses_nan),
		cmocka_unit_test(median_ranks_cover_the_median),
		cmocka_unit_test(an_infinite_neighbour_leaves_the_median),
		cmocka_unit_test(holm_steps_down),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	rank_tables_free(&tables);
	return failed;
}
