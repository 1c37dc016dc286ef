/* Seeded simulations of the intervals and the gate. They print the rates in docs/statistics.md. */
#include <math.h>

#include "bench/gate.h"
#include "support/unit.h"

enum { ROWS = 20, MOST_RUNS = 60 };
enum noise { NORMAL, SKEWED, TWO_MODES, TIED, SHARED, NOISES };

static const char *const noise_names[] = { "normal", "skewed", "two modes", "tied", "shared" };

struct suite {
	struct report report;
	struct report_table table;
	struct report_column columns[2];
	struct report_row rows[ROWS];
	struct report_cell cells[ROWS][2];
	double samples[ROWS][2][MOST_RUNS];
};

static struct suite suite;

static double normal(uint64_t *seed)
{
	double u = (random_below(seed, 1U << 30) + 0.5) / (1U << 30);
	double v = (random_below(seed, 1U << 30) + 0.5) / (1U << 30);

	return sqrt(-2 * log(u)) * cos(2 * M_PI * v);
}

/* `round` is the noise that all the benchmarks of one run have in common. */
static double measure(uint64_t *seed, enum noise noise, double round)
{
	switch (noise) {
	case SKEWED:
		return 100 + 2 * exp(normal(seed));
	case TWO_MODES:
		return 100 + normal(seed) + (random_below(seed, 10) < 3 ? 15 : 0);
	case TIED:
		return rint(100 + 2 * normal(seed));
	case SHARED:
		return 100 + 2 * round + normal(seed) / 2;
	default:
		return 100 + 2 * normal(seed);
	}
}

/* The first `changed` rows really change by `factor`. */
static void simulate(uint64_t *seed, enum noise noise, size_t runs, size_t changed, double factor,
		     bool intervals)
{
	struct analysis_options options = { .alpha = 0.05,
					    .confidence = 0.95,
					    .ratio_intervals = intervals };
	struct diag diag;

	memset(&suite, 0, offsetof(struct suite, samples));
	suite.report = (struct report){ .tables = &suite.table, .table_count = 1 };
	suite.table = (struct report_table){ .unit = SPAN("sec/op"),
					     .better = BETTER_LOWER,
					     .columns = suite.columns,
					     .rows = suite.rows,
					     .column_count = 2,
					     .row_count = ROWS };
	for (size_t i = 0; i < 2 * runs; i++) {
		double round = normal(seed);
		size_t c = i % 2;

		for (size_t r = 0; r < ROWS; r++) {
			struct report_cell *cell = &suite.cells[r][c];

			suite.rows[r] = (struct report_row){ SPAN("Row"), suite.cells[r] };
			cell->samples = suite.samples[r][c];
			cell->samples[cell->count++] =
				measure(seed, noise, round) * (c == 1 && r < changed ? factor : 1);
		}
	}
	assert_ok(report_analyse(&suite.report, &options, &diag));
	arena_free(&suite.report.arena);
}

static bool holds(struct estimate estimate, double value)
{
	return estimate.low <= value * (1 + 1e-12) && value * (1 - 1e-12) <= estimate.high;
}

static void check_coverage(uint64_t *seed, enum noise noise, size_t runs, double factor)
{
	const int suites = 250;
	double rows = 0, geomeans = 0;

	for (int trial = 0; trial < suites; trial++) {
		simulate(seed, noise, runs, ROWS, factor, true);
		for (size_t r = 0; r < ROWS; r++) {
			const struct report_cell *cell = &suite.cells[r][1];
			struct estimate ratio = cell->ratio;

			rows += holds(ratio, factor);
			assert_true(holds(ratio, ratio.centre) && isfinite(ratio.high - ratio.low));
			if (!cell->significant)
				assert_true(holds(ratio, 1));
			else if (ratio.low < 1 && ratio.high > 1)
				assert_true(ratio.centre == ratio.low ||
					    ratio.centre == ratio.high);
		}
		geomeans += holds(suite.columns[1].geomean_ratio, factor);
	}
	rows *= 100.0 / (suites * ROWS);
	geomeans *= 100.0 / suites;
	print_message("%s, %zu runs, x%.2f: rows covered %.1f%%, geomeans %.1f%%\n",
		      noise_names[noise], runs, factor, rows, geomeans);
	/* 95%, less an allowance for the simulation's own error. */
	assert_true(rows >= (noise == SHARED ? 92 : 94));
	assert_true(noise == TIED || rows < 99);
	assert_true(geomeans >= 92);
}

TEST(intervals_cover_the_true_ratio_and_agree_with_the_verdict)
{
	uint64_t seed = 1;

	for (enum noise noise = NORMAL; noise < NOISES; noise++) {
		check_coverage(&seed, noise, 10, 1);
		check_coverage(&seed, noise, 10, 1.03);
		check_coverage(&seed, noise, MOST_RUNS, 1.03);
	}
}

/* The percentage of suites, of 10 runs a side, that get the verdict. */
static double rate(struct gate gate, double percent, enum noise noise, double factor,
		   enum gate_verdict verdict)
{
	const int suites = 1000;
	struct buffer findings = { 0 };
	struct diag diag;
	uint64_t seed = (uint64_t)(noise + 1) << 32;
	int count = 0;

	gate.alpha = 0.05;
	assert_ok(gate_add_rule(&gate, SPAN("sec/op"), percent, &diag));
	for (int trial = 0; trial < suites; trial++) {
		simulate(&seed, noise, 10, 1, factor, gate.strict);
		findings.len = 0;
		int got = gate_judge(&gate, &suite.report, &findings, &diag);

		assert_true(got == GATE_PASSED || got == GATE_FAILED);
		count += got == (int)verdict;
	}
	buffer_free(&findings);
	gate_free(&gate);
	return 100.0 * count / suites;
}

TEST(the_gate_seldom_errs)
{
	const struct gate holm = { .correction = CORRECTION_HOLM }, plain = { 0 };
	const struct gate strict = { .correction = CORRECTION_HOLM, .strict = true };

	for (enum noise noise = NORMAL; noise < NOISES; noise++) {
		double alarms = rate(holm, 0, noise, 1, GATE_FAILED);
		double uncorrected = rate(plain, 0, noise, 1, GATE_FAILED);
		double caught = rate(holm, 2, noise, 1.2, GATE_FAILED);
		double let_by = rate(strict, 20, noise, 1.201, GATE_PASSED);

		print_message("%s: false alarms %.1f%%, uncorrected %.1f%%; caught %.1f%%; "
			      "strict let by %.1f%%\n",
			      noise_names[noise], alarms, uncorrected, caught, let_by);
		assert_true(alarms <= 5 && uncorrected > alarms);
		assert_true(caught >= 90 && let_by <= 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intervals_cover_the_true_ratio_and_agree_with_the_verdict),
		cmocka_unit_test(the_gate_seldom_errs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
