/* analyse.c: fills a report's cells and columns with their statistics and warnings. */
#include <math.h>

#include "base/buffer.h"
#include "base/real.h"
#include "base/util.h"
#include "bench/report.h"
#include "stats/holm.h"
#include "stats/rank_test.h"

enum { MOST_ADVISED_FOR_INTERVAL = 50, MOST_ADVISED_FOR_TEST = 10, RANKS_KEPT = 64 };

struct analysis {
	const struct analysis_options *options;
	struct arena *arena;
	struct diag *diag;
	struct sample_sorter sorter;
	struct rank_tables tables;
	struct {
		size_t count;
		struct rank_range range;
	} ranks[RANKS_KEPT];
	struct buffer text;
	const char *too_few_for_interval, *too_few_for_test;
	size_t needed_for_test;
	VEC(double *) p_values;
};

static void add_note(struct notes *notes, const char *text)
{
	if (notes->count < COUNT_OF(notes->text))
		notes->text[notes->count++] = text;
}

/* Ends the pending text with a number, and moves it to the report. NULL on failure. */
static const char *finish_text(struct analysis *a, double number)
{
	buffer_add_shortest(&a->text, number);
	if (buffer_check(&a->text, a->diag) < 0)
		return NULL;
	const char *text = arena_copy(a->arena, buffer_span(&a->text), a->diag);

	a->text.len = 0;
	return text;
}

static bool bounds_median(size_t count, double confidence)
{
	struct rank_range range = median_ranks(count, confidence);

	return range.low >= 1 && range.high <= count;
}

static int prepare_advice(struct analysis *a)
{
	double confidence = a->options->confidence, alpha = a->options->alpha;
	size_t n = 2;

	while (n < MOST_ADVISED_FOR_INTERVAL && !bounds_median(n, confidence))
		n++;
	buffer_printf(&a->text, "need %s %zu samples for confidence interval at level ",
		      bounds_median(n, confidence) ? ">=" : ">", n);
	a->too_few_for_interval = finish_text(a, confidence);

	n = 1;
	while (n < MOST_ADVISED_FOR_TEST && rank_test_least_p(n, n) > alpha)
		n++;
	buffer_printf(&a->text, "need %s %zu samples to detect a difference at alpha level ",
		      n < MOST_ADVISED_FOR_TEST ? ">=" : ">", n);
	a->too_few_for_test = finish_text(a, alpha);
	a->needed_for_test = n;
	return a->too_few_for_interval && a->too_few_for_test ? 0 : -1;
}

static struct sorted_sample sample_of(const struct report_cell *cell)
{
	return (struct sorted_sample){ cell->samples, cell->count };
}

static int summarise_exact(struct analysis *a, struct report_cell *cell)
{
	cell->value = (struct estimate){ sample_mode(sample_of(cell)), cell->samples[0],
					 cell->samples[cell->count - 1] };
	if (cell->value.low == cell->value.high)
		return 0;
	buffer_add(&a->text, SPAN("exact distribution expected, but values range from "));
	buffer_add_shortest(&a->text, cell->value.low);
	buffer_add(&a->text, SPAN(" to "));
	const char *text = finish_text(a, cell->value.high);

	add_note(&cell->notes, text);
	return text ? 0 : -1;
}

static int summarise(struct analysis *a, struct report_cell *cell, bool exact)
{
	size_t count = cell->count, slot = count % RANKS_KEPT;
	int has_nan = sample_sort(&a->sorter, cell->samples, count, a->diag);

	if (has_nan < 0)
		return -1;
	cell->value = (struct estimate){ NAN, NAN, NAN };
	if (exact)
		return has_nan ? 0 : summarise_exact(a, cell);
	if (a->ranks[slot].count != count) {
		a->ranks[slot].count = count;
		a->ranks[slot].range = median_ranks(count, a->options->confidence);
	}
	struct rank_range range = a->ranks[slot].range;

	if (!has_nan) {
		cell->value.centre = sample_median(sample_of(cell));
		cell->value.low = cell->samples[MIN(MAX(range.low, 1), count) - 1];
		cell->value.high = cell->samples[MIN(range.high, count) - 1];
	}
	if (range.low < 1)
		cell->value.low = -INFINITY;
	if (range.high > count)
		cell->value.high = INFINITY;
	if (isinf(cell->value.low) || isinf(cell->value.high))
		add_note(&cell->notes, a->too_few_for_interval);
	return 0;
}

/* Leaves NaN bounds as they are. */
static void widen_to(struct estimate *estimate, double value)
{
	if (value < estimate->low)
		estimate->low = value;
	if (value > estimate->high)
		estimate->high = value;
}

static int bound_ratio(struct analysis *a, const struct report_cell *base, struct report_cell *cell,
		       const struct rank_result *test)
{
	struct estimate *ratio = &cell->ratio;

	if (rank_ratio_bounds(&a->tables, sample_of(base), sample_of(cell), a->options->confidence,
			      ratio, a->diag) < 0)
		return -1;
	/* The test allows for ties and the bounds do not, so it can rule out more. */
	if (test->p <= 1 - a->options->confidence) {
		if (test->shift > 0 && ratio->low < 1)
			ratio->low = 1;
		if (test->shift < 0 && ratio->high > 1)
			ratio->high = 1;
	}
	widen_to(ratio, ratio->centre);
	return 0;
}

static int compare(struct analysis *a, const struct report_cell *base, struct report_cell *cell,
		   bool exact)
{
	double before = base->value.centre, after = cell->value.centre;
	struct rank_result test;

	cell->compared = true;
	cell->p = cell->uncorrected_p = NAN;
	if (isnan(before) || isnan(after)) {
		add_note(&cell->comparison_notes, "NaN cannot be compared");
		return 0;
	}
	if (before == after || before != 0)
		cell->ratio.centre = before == after ? 1 : after / before;
	if (exact) {
		cell->significant = true;
		if (a->options->ratio_intervals)
			cell->ratio.low = cell->ratio.high = cell->ratio.centre;
		return 0;
	}
	if (rank_test(&a->tables, sample_of(base), sample_of(cell), &test, a->diag) < 0)
		return -1;
	cell->p = cell->uncorrected_p = test.p;
	if (test.all_equal)
		add_note(&cell->comparison_notes, "all samples are equal");
	else if (test.p > a->options->alpha && MAX(base->count, cell->count) < a->needed_for_test)
		add_note(&cell->comparison_notes, a->too_few_for_test);
	if (a->options->correction == CORRECTION_HOLM &&
	    vec_push(&a->p_values, &cell->p, a->diag) < 0)
		return -1;
	return a->options->ratio_intervals ? bound_ratio(a, base, cell, &test) : 0;
}

static int analyse_row(struct analysis *a, const struct report_table *table,
		       struct report_cell *cells)
{
	for (size_t c = 0; c < table->column_count; c++) {
		cells[c].compared = cells[c].significant = false;
		cells[c].ratio = (struct estimate){ NAN, NAN, NAN };
		if (cells[c].count == 0)
			continue;
		if (summarise(a, &cells[c], table->exact) < 0)
			return -1;
		if (c > 0 && cells[0].count > 0 && compare(a, cells, &cells[c], table->exact) < 0)
			return -1;
	}
	return 0;
}

/* Follows the correction. A change that is not significant has 1 within its interval. */
static void give_verdict(const struct analysis *a, const struct report_cell *base,
			 struct report_cell *cell)
{
	double alpha = a->options->alpha;

	if (!cell->compared || isnan(cell->p))
		return;
	cell->significant = cell->p <= alpha;
	if (cell->significant)
		return;
	widen_to(&cell->ratio, 1);
	if (a->p_values.len > 1 && cell->comparison_notes.count == 0 &&
	    rank_test_least_p(base->count, cell->count) * (double)a->p_values.len > alpha)
		add_note(&cell->comparison_notes,
			 "need more samples to detect a difference among this many comparisons");
}

/* A geometric mean in the making. A zeroed one is empty. */
struct log_mean {
	double mean, count;
};

static void log_mean_add(struct log_mean *m, double value)
{
	m->count++;
	m->mean += ((value > 0 ? log(value) : NAN) - m->mean) / m->count;
}

static double log_mean_value(struct log_mean m)
{
	return m.count > 0 ? exp(m.mean) : NAN;
}

/* The geomeans of the rows' bounds, which hold however the rows' errors are correlated. */
static void bound_geomean(const struct report_table *table, size_t c, struct estimate *ratio)
{
	double low = 0, high = 0, count = 0;

	for (size_t r = 0; r < table->row_count; r++) {
		const struct report_cell *cell = &table->rows[r].cells[c];

		if (!cell->compared)
			continue;
		low += cell->ratio.low < 0 ? -INFINITY : log(cell->ratio.low);
		high += log(cell->ratio.high);
		count++;
	}
	ratio->low = isinf(low) ? low : exp(low / count);
	ratio->high = exp(high / count);
	widen_to(ratio, ratio->centre);
}

static void summarise_column(const struct analysis *a, struct report_table *table, size_t c)
{
	struct report_column *column = &table->columns[c];
	struct log_mean centres = { 0 }, ratios = { 0 };
	bool sets_differ = false, from_zero = false;

	for (size_t r = 0; r < table->row_count; r++) {
		struct report_cell *base = table->rows[r].cells, *cell = base + c;

		give_verdict(a, base, cell);
		sets_differ |= (base->count == 0) != (cell->count == 0);
		if (cell->count > 0)
			log_mean_add(&centres, cell->value.centre);
		if (cell->compared) {
			from_zero |= base->value.centre == 0 && cell->value.centre != 0;
			log_mean_add(&ratios, cell->ratio.centre);
		}
	}
	column->geomean = log_mean_value(centres);
	column->geomean_ratio = (struct estimate){ log_mean_value(ratios), NAN, NAN };
	if (sets_differ)
		add_note(&column->notes,
			 "benchmark set differs from baseline; geomeans may not be comparable");
	if (isnan(column->geomean))
		add_note(&column->notes, "summaries must be >0 to compute geomean");
	if (c > 0 && isnan(column->geomean_ratio.centre) && !from_zero)
		add_note(&column->notes, "ratios must be >0 to compute geomean");
	if (a->options->ratio_intervals && !isnan(column->geomean_ratio.centre))
		bound_geomean(table, c, &column->geomean_ratio);
}

static int analyse_tables(struct analysis *a, struct report_table *tables, size_t count)
{
	if (prepare_advice(a) < 0)
		return -1;
	for (size_t t = 0; t < count; t++)
		for (size_t r = 0; r < tables[t].row_count; r++)
			if (analyse_row(a, &tables[t], tables[t].rows[r].cells) < 0)
				return -1;
	holm_correct(a->p_values.at, a->p_values.len);
	for (size_t t = 0; t < count; t++)
		for (size_t c = 0; c < tables[t].column_count; c++)
			summarise_column(a, &tables[t], c);
	return 0;
}

int report_analyse(struct report *report, const struct analysis_options *options, struct diag *diag)
{
	struct analysis a = { .options = options, .arena = &report->arena, .diag = diag };
	int rc = analyse_tables(&a, report->tables, report->table_count);

	sample_sorter_free(&a.sorter);
	rank_tables_free(&a.tables);
	buffer_free(&a.text);
	vec_free(&a.p_values);
	return rc;
}
