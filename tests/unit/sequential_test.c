/* Seeded simulations of the stopping rule. They print the rates in docs/statistics.md. */
#include <math.h>

#include "base/random.h"
#include "stats/rank_test.h"
#include "stats/sequential.h"
#include "support/unit.h"

enum { TRIALS = 1000, MOST_ROUNDS = 400 };
enum noise { EVEN, SKEWED, TWO_MODES, DRIFTING, NOISES };

static const char *const noise_names[] = { "even", "skewed", "two modes", "drifting" };
static const double true_ratio = 1.03, width = 0.02;

struct tally {
	size_t rounds, held_at_stop, held_always, held_by_rank_test, stopped;
};

static double uniform(uint64_t *seed)
{
	return (random_below(seed, 1U << 30) + 0.5) / (1U << 30);
}

static double measure(uint64_t *seed, enum noise noise, size_t round)
{
	switch (noise) {
	case SKEWED:
		return 100 - 3 * log(uniform(seed));
	case TWO_MODES:
		return 100 + 3 * uniform(seed) + (uniform(seed) < 0.3 ? 15 : 0);
	case DRIFTING:
		return (100 + 7 * uniform(seed)) * (1 + sin((double)round / 10) / 5);
	default:
		return 100 + 7 * uniform(seed);
	}
}

static bool holds(struct estimate ratio)
{
	return ratio.low <= true_ratio && true_ratio <= ratio.high;
}

/* The interval that benchstat gives for the same runs. */
static bool rank_test_holds(struct rank_tables *tables, double *before, double *after, size_t count)
{
	struct sample_sorter sorter = { 0 };
	struct estimate ratio = { 0 };
	struct diag diag;

	assert_ok(sample_sort(&sorter, before, count, &diag));
	assert_ok(sample_sort(&sorter, after, count, &diag));
	assert_ok(rank_ratio_bounds(tables, (struct sorted_sample){ before, count },
				    (struct sorted_sample){ after, count }, 0.95, &ratio, &diag));
	sample_sorter_free(&sorter);
	return holds(ratio);
}

static void simulate(uint64_t *seed, enum noise noise, struct rank_tables *tables, struct tally *t)
{
	double before[MOST_ROUNDS], after[MOST_ROUNDS];
	struct sequential s = { .confidence = 0.95 };
	bool stopped = false, always = true;
	struct diag diag;

	for (size_t i = 0; i < MOST_ROUNDS; i++) {
		before[i] = measure(seed, noise, i);
		after[i] = measure(seed, noise, i) * true_ratio;
		assert_ok(sequential_add(&s, after[i] / before[i], &diag));
		always &= holds(sequential_interval(&s));
		if (stopped || sequential_width(&s) >= width)
			continue;
		stopped = true;
		t->rounds += i + 1;
		t->held_at_stop += holds(sequential_interval(&s));
		t->held_by_rank_test += rank_test_holds(tables, before, after, i + 1);
	}
	t->stopped += stopped;
	t->held_always += always;
	sequential_free(&s);
}

static double percent(size_t trials)
{
	return 100 * (double)trials / (double)TRIALS;
}

TEST(the_confidence_survives_stopping)
{
	struct rank_tables tables = { 0 };
	uint64_t seed = 1;

	for (enum noise noise = EVEN; noise < NOISES; noise++) {
		struct tally t = { 0 };

		for (int i = 0; i < TRIALS; i++)
			simulate(&seed, noise, &tables, &t);
		print_message(
			"%-10s %3zu rounds; held at the stop %.1f%%, always %.1f%%, by the rank test %.1f%%\n",
			noise_names[noise], t.rounds / TRIALS, percent(t.held_at_stop),
			percent(t.held_always), percent(t.held_by_rank_test));
		assert_int_equal(t.stopped, TRIALS);
		assert_true(percent(t.held_always) >= 95);
		assert_true(percent(t.held_by_rank_test) >= 93);
	}
	rank_tables_free(&tables);
}

/* Follows every sequence of "below" and "above" at once, so this is exact. */
static double chance_of_any_miss(double confidence)
{
	enum { ROUNDS = 3000 };
	double unmissed[ROUNDS + 1] = { 1 }, missed = 0;
	struct sequential s = { .confidence = confidence };
	struct diag diag;

	for (size_t count = 1; count <= ROUNDS; count++) {
		assert_ok(sequential_add(&s, (double)count, &diag));
		struct estimate ranks = sequential_interval(&s);

		for (size_t below = count + 1; below-- > 0;) {
			double median = (double)below + 0.5;

			unmissed[below] = (unmissed[below] + (below ? unmissed[below - 1] : 0)) / 2;
			if (median < ranks.low || median > ranks.high) {
				missed += unmissed[below];
				unmissed[below] = 0;
			}
		}
	}
	sequential_free(&s);
	return missed;
}

TEST(the_chance_of_ever_missing_is_within_the_level_and_uses_most_of_it)
{
	static const double levels[] = { 0.8, 0.95, 0.99 };

	for (size_t i = 0; i < COUNT_OF(levels); i++) {
		double missed = chance_of_any_miss(levels[i]);

		print_message("at %g, some interval misses in %.2f%%\n", levels[i], 100 * missed);
		assert_true(missed <= 1 - levels[i]);
		assert_true(missed >= (1 - levels[i]) / 2);
	}
}

TEST(equal_ratios_need_ten_rounds)
{
	struct sequential s = { .confidence = 0.95 };
	struct diag diag;

	for (int i = 0; i < 10; i++) {
		assert_true(isinf(sequential_width(&s)));
		assert_ok(sequential_add(&s, 2, &diag));
	}
	assert_true(sequential_width(&s) == 0);
	sequential_free(&s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_confidence_survives_stopping),
		cmocka_unit_test(
			the_chance_of_ever_missing_is_within_the_level_and_uses_most_of_it),
		cmocka_unit_test(equal_ratios_need_ten_rounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
