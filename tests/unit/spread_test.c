#include "stats/spread.h"

#include <math.h>

#include "support/unit.h"

static const uint32_t percentiles[] = { 0, 1, 10000, 250000, 500000, 900000, 999000, SPREAD_WHOLE };

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t random_value(uint64_t *seed, unsigned shape)
{
	uint64_t value = random_below(seed, UINT32_MAX);

	if (shape == 0)
		return value % 3 * 4000;
	if (shape == 1)
		return 1000000 + value % 500;
	return (value << (shape == 2 ? 0 : 31)) >> random_below(seed, 40);
}

/* `all` has each value as often as its weight says. */
static void check(const struct spread *spread, u64_vec *all)
{
	uint64_t found[COUNT_OF(percentiles)];
	size_t n = all->len, low = (n - 1) / 2, high = n / 2;
	long double sum = 0, squares = 0, mean;
	struct spread_figures got;
	struct diag diag = { 0 };

	assert_ok(spread_describe(spread, percentiles, COUNT_OF(percentiles), &got, found, &diag));
	vec_sort(all, compare_values);
	for (size_t i = 0; i < n; i++)
		sum += all->at[i];
	mean = sum / n;
	for (size_t i = 0; i < n; i++)
		squares += (all->at[i] - mean) * (all->at[i] - mean);
	for (size_t i = 0; i < COUNT_OF(percentiles); i++)
		assert_int_equal(found[i], all->at[(percentiles[i] * (n - 1) + 500000) / 1000000]);
	assert_int_equal(got.least, all->at[0]);
	assert_int_equal(got.most, all->at[n - 1]);
	assert_true(got.median == ((double)all->at[low] + (double)all->at[high]) / 2);
	assert_true(fabsl(got.mean - mean) <= mean * 1e-12);
	assert_true(fabsl(got.deviation - sqrtl(squares / n)) <= mean * 1e-9);
}

TEST(agrees_with_sorting_every_copy)
{
	struct diag diag = { 0 };

	for (uint64_t round = 0, seed = 1; round < 160; round++) {
		uint32_t count = 1 + random_below(&seed, round % 5 ? 12 : 9000);
		uint32_t weights = round % 3 ? 4 : 1;
		struct spread spread = { 0 };
		u64_vec all = { 0 };

		do {
			uint64_t value = random_value(&seed, round % 4);
			uint64_t weight = 1 + random_below(&seed, weights);

			assert_ok(spread_add(&spread, value, weight, &diag));
			do
				assert_ok(vec_push(&all, value, &diag));
			while (--weight > 0);
		} while (--count > 0);
		check(&spread, &all);
		spread_free(&spread);
		vec_free(&all);
	}
}

TEST(no_values_give_zeros)
{
	struct spread_figures got;
	struct diag diag = { 0 };
	uint64_t found = 1;

	assert_ok(spread_describe(&(struct spread){ 0 }, percentiles, 1, &got, &found, &diag));
	assert_true(found == 0 && got.most == 0 && got.mean == 0 && got.deviation == 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_sorting_every_copy),
		cmocka_unit_test(no_values_give_zeros),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
