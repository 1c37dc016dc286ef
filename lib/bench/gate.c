#include "bench/gate.h"

#include <math.h>

#include "base/real.h"
#include "base/util.h"
#include "stats/holm.h"
#include "stats/rank_test.h"

struct judge {
	const struct gate *gate;
	const struct report *report;
	const struct report_table *widest; /* its columns are those that every table should have */
	struct buffer *findings;
	enum gate_verdict verdict;
	VEC(double) p; /* corrected, in the order in which the cells are visited */
	size_t next_p;

	/* What is being judged. */
	const struct report_table *table;
	const struct gate_rule *rule;
	const struct report_row *row;
	const struct report_column *column;
	size_t compared; /* under this rule */
	u32_vec lacking; /* the columns of the widest table that this one does not have */
};

static const struct gate_rule *find_rule(const struct gate *gate, struct span unit)
{
	for (size_t i = 0; i < gate->rules.len; i++)
		if (span_equal(gate->rules.at[i].unit, unit))
			return &gate->rules.at[i];
	return NULL;
}

int gate_add_rule(struct gate *gate, struct span unit, double percent, struct diag *diag)
{
	struct gate_rule rule = { { arena_copy(&gate->arena, unit, diag), unit.len }, percent };

	if (!rule.unit.ptr)
		return -1;
	if (find_rule(gate, unit))
		return diag_set(diag, "%.*s has two thresholds; keep one", SPAN_SHOWN(unit));
	return vec_push(&gate->rules, rule, diag);
}

static int check_unit(const struct report *report, struct span unit, struct diag *diag)
{
	for (size_t t = 0; t < report->table_count; t++) {
		if (!span_equal(report->tables[t].unit, unit))
			continue;
		if (report->tables[t].better != BETTER_UNKNOWN)
			return 0;
		return diag_set(diag,
				"cannot tell which way is worse for %.*s; add the line "
				"\"Unit %.*s better=lower\" or \"better=higher\" to an input",
				SPAN_SHOWN(unit), SPAN_SHOWN(unit));
	}
	return diag_set(diag, "no result has the unit %.*s; name one that heads a table",
			SPAN_SHOWN(unit));
}

int gate_check_units(const struct gate *gate, const struct report *report, struct diag *diag)
{
	for (size_t i = 0; i < gate->rules.len; i++)
		if (check_unit(report, gate->rules.at[i].unit, diag) < 0)
			return -1;
	return 0;
}

static void add_key(struct buffer *out, const struct span *key, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (key[i].len == 0)
			continue;
		buffer_add(out, key[i]);
		buffer_add(out, SPAN(", "));
	}
}

/* Starts a line such as "regression: Sort (new.txt, sec/op): ", for the caller to end. */
static struct buffer *finding(struct judge *j, enum gate_verdict verdict, const char *kind)
{
	struct buffer *out = j->findings;

	j->verdict = MAX(j->verdict, verdict);
	buffer_printf(out, "%s: %.*s (", kind, SPAN_SHOWN(j->row->label));
	for (size_t i = 0; i < j->report->table_field_count; i++)
		if (!span_equal(j->table->key[i], j->report->tables[0].key[i]))
			add_key(out, &j->table->key[i], 1);
	add_key(out, j->column->key, j->report->column_field_count);
	buffer_printf(out, "%.*s): ", SPAN_SHOWN(j->table->unit));
	return out;
}

static void judge_interval(struct judge *j, const struct estimate *ratio)
{
	bool lower = j->table->better == BETTER_LOWER;
	double percent = j->rule->percent;

	if (isnan(ratio->low) || ratio->low == -INFINITY) {
		buffer_printf(finding(j, GATE_UNDECIDED, "cannot tell"), "%s\n",
			      isnan(ratio->low) ? "the change has no interval"
						: "too few samples for an interval; take more");
	} else if (lower ? ratio->high > (100 + percent) / 100
			 : ratio->low < (100 - percent) / 100) {
		buffer_add_signed_percent(finding(j, GATE_FAILED, "not proven"),
					  ((lower ? ratio->high : ratio->low) - 1) * 100);
		buffer_printf(j->findings, " is within the interval, and the limit is %g%%\n",
			      percent);
	}
}

static void judge_power(struct judge *j, size_t before, size_t after)
{
	size_t tests = j->gate->correction == CORRECTION_HOLM ? j->p.len : 1, needed = 2;
	double level = j->gate->alpha / (double)tests;

	if (rank_test_least_p(before, after) <= level && level > 0 && MAX(before, after) > 1)
		return;
	while (needed < RANK_EXACT_MOST && rank_test_least_p(needed, needed) > level)
		needed++;
	buffer_printf(
		finding(j, GATE_UNDECIDED, "cannot tell"),
		"%zu+%zu samples are too few for %zu comparison%s; take at least %zu a side\n",
		before, after, tests, tests == 1 ? "" : "s", needed);
}

static void judge_change(struct judge *j, const struct report_cell *base,
			 const struct report_cell *cell)
{
	double before = base->value.centre, after = cell->value.centre;
	double p = isnan(cell->uncorrected_p) ? 0 : j->p.at[j->next_p++];
	double worse_by = j->table->better == BETTER_LOWER ? after - before : before - after;
	bool too_far = worse_by * 100 > j->rule->percent * fabs(before);

	j->compared++;
	if (!isfinite(before) || !isfinite(after)) {
		buffer_add(finding(j, GATE_UNDECIDED, "cannot tell"),
			   SPAN("a sample is NaN or infinite\n"));
	} else if (p <= j->gate->alpha && too_far) {
		buffer_add_signed_percent(finding(j, GATE_FAILED, "regression"),
					  (after - before) / fabs(before) * 100);
		if (!j->table->exact)
			buffer_printf(j->findings, " at p=%.2g", p);
		buffer_printf(j->findings, ", and the limit is %g%%\n", j->rule->percent);
	} else if (j->table->exact) {
		if (base->value.low != base->value.high || cell->value.low != cell->value.high)
			buffer_add(finding(j, GATE_UNDECIDED, "cannot tell"),
				   SPAN("the unit is said to be exact, but its samples differ\n"));
	} else if (j->gate->strict) {
		judge_interval(j, &cell->ratio);
	} else {
		judge_power(j, base->count, cell->count);
		if (too_far && cell->significant)
			buffer_printf(finding(j, GATE_PASSED, "not counted"),
				      "p=%.2g once corrected for %zu comparisons\n", p, j->p.len);
	}
}

static bool has_column(const struct judge *j, const struct report_table *table,
		       const struct report_column *column)
{
	size_t fields = j->report->column_field_count;

	for (size_t c = 0; c < table->column_count; c++) {
		size_t same = 0;

		while (same < fields && span_equal(table->columns[c].key[same], column->key[same]))
			same++;
		if (same == fields)
			return true;
	}
	return false;
}

static void note_missing(struct judge *j)
{
	buffer_add(finding(j, GATE_UNDECIDED, "missing"),
		   SPAN("only the baseline has it; run it, or leave it out with -filter\n"));
}

static void note_new(struct judge *j)
{
	buffer_add(finding(j, GATE_PASSED, "not checked"), SPAN("the baseline lacks it\n"));
}

static void judge_row(struct judge *j, bool has_baseline)
{
	const struct report_cell *cells = j->row->cells;

	for (size_t c = has_baseline ? 1 : 0; c < j->table->column_count; c++) {
		j->column = &j->table->columns[c];
		if (cells[c].compared)
			judge_change(j, cells, &cells[c]);
		else if (cells[c].count > 0)
			note_new(j);
		else if (cells[0].count > 0)
			note_missing(j);
	}
	/* When a whole package is gone, its table has no column to be empty. */
	for (size_t i = 0; has_baseline && cells[0].count > 0 && i < j->lacking.len; i++) {
		j->column = &j->widest->columns[j->lacking.at[i]];
		note_missing(j);
	}
}

static void judge_table(struct judge *j)
{
	bool has_baseline = has_column(j, j->table, j->widest->columns) ||
			    !has_column(j, j->widest, j->table->columns);

	j->lacking.len = 0;
	for (uint32_t c = 1; c < j->widest->column_count; c++)
		if (!has_column(j, j->table, &j->widest->columns[c]))
			j->lacking.at[j->lacking.len++] = c;
	for (size_t r = 0; r < j->table->row_count; r++) {
		j->row = &j->table->rows[r];
		judge_row(j, has_baseline);
	}
}

static void judge_rule(struct judge *j)
{
	j->compared = 0;
	for (size_t t = 0; t < j->report->table_count; t++) {
		j->table = &j->report->tables[t];
		if (span_equal(j->table->unit, j->rule->unit))
			judge_table(j);
	}
	if (j->compared > 0)
		return;
	j->verdict = MAX(j->verdict, GATE_UNDECIDED);
	buffer_printf(j->findings,
		      "nothing to compare in %.*s: no row has two columns; give two inputs, and "
		      "-ignore any key in which they differ\n",
		      SPAN_SHOWN(j->rule->unit));
}

static int gather_table(struct judge *j, const struct report_table *table, struct diag *diag)
{
	for (size_t r = 0; r < table->row_count; r++) {
		for (size_t c = 1; c < table->column_count; c++) {
			const struct report_cell *cell = &table->rows[r].cells[c];

			if (cell->compared && !isnan(cell->uncorrected_p) &&
			    vec_push(&j->p, cell->uncorrected_p, diag) < 0)
				return -1;
		}
	}
	return 0;
}

static int gather_p_values(struct judge *j, struct diag *diag)
{
	VEC(double *) places = { 0 };

	if (vec_reserve(&j->p, 1, diag) < 0)
		return -1;
	for (size_t i = 0; i < j->gate->rules.len; i++)
		for (size_t t = 0; t < j->report->table_count; t++)
			if (span_equal(j->report->tables[t].unit, j->gate->rules.at[i].unit) &&
			    gather_table(j, &j->report->tables[t], diag) < 0)
				return -1;
	if (j->gate->correction == CORRECTION_NONE)
		return 0;
	if (vec_reserve(&places, j->p.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < j->p.len; i++)
		places.at[i] = &j->p.at[i];
	holm_correct(places.at, j->p.len);
	free((void *)places.at);
	return 0;
}

int gate_judge(const struct gate *gate, const struct report *report, struct buffer *findings,
	       struct diag *diag)
{
	struct judge j = { .gate = gate, .report = report, .findings = findings };
	int rc = gate_check_units(gate, report, diag) < 0 ? -1 : gather_p_values(&j, diag);

	j.widest = report->tables;
	for (size_t t = 1; t < report->table_count; t++)
		if (report->tables[t].column_count > j.widest->column_count)
			j.widest = &report->tables[t];
	for (size_t i = 0; rc == 0 && i < gate->rules.len; i++) {
		j.rule = &gate->rules.at[i];
		if ((rc = vec_reserve(&j.lacking, j.widest->column_count, diag)) == 0)
			judge_rule(&j);
	}
	vec_free(&j.lacking);
	vec_free(&j.p);
	return rc < 0 || buffer_check(findings, diag) < 0 ? -1 : (int)j.verdict;
}

void gate_free(struct gate *gate)
{
	vec_free(&gate->rules);
	arena_free(&gate->arena);
}
