#include "view.h"

#include <math.h>

static enum verdict verdict_of_difference(const struct report_table *table, double difference)
{
	if (difference == 0 || isnan(difference))
		return VERDICT_SAME;
	if (table->better == BETTER_UNKNOWN)
		return VERDICT_CHANGED;
	return (difference > 0) == (table->better == BETTER_HIGHER) ? VERDICT_BETTER
								    : VERDICT_WORSE;
}

enum verdict verdict_of_ratio(const struct report_table *table, double ratio)
{
	return verdict_of_difference(table, ratio - 1);
}

/* How far the centre has moved, or 0 if that may be noise. */
static double shown_difference(const struct report_row *row, size_t column)
{
	const struct report_cell *cell = &row->cells[column];

	return cell->compared && cell->significant ? cell->value.centre - row->cells[0].value.centre
						   : 0;
}

enum verdict verdict_of_cell(const struct report_table *table, const struct report_row *row,
			     size_t column)
{
	return verdict_of_difference(table, shown_difference(row, column));
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "same", "better", "worse", "changed" };

	return names[verdict];
}

/* A benchmark that came or went has changed too. */
static bool has_changed(const struct report_table *table, const struct report_row *row)
{
	for (size_t c = 1; c < table->column_count; c++)
		if (verdict_of_cell(table, row, c) != VERDICT_SAME ||
		    (row->cells[c].count == 0) != (row->cells[0].count == 0))
			return true;
	return false;
}

/* The least of the row's changes, signed so that what is to come first is negative. */
static double rank_of(const struct view *view, const struct report_row *row)
{
	bool growth_first = (view->options->order == ROWS_WORST_FIRST) !=
			    (view->table->better == BETTER_HIGHER);
	double rank = INFINITY;

	for (size_t c = 1; c < view->table->column_count; c++) {
		double change = shown_difference(row, c);

		if (change != 0)
			change /= fabs(row->cells[0].value.centre);
		if (row->cells[c].compared)
			rank = fmin(rank, growth_first ? -change : change);
	}
	return rank;
}

static int compare_rows(const void *left, const void *right)
{
	const struct view_row *a = left, *b = right;

	return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->row, b->row);
}

int view_next(struct view *view)
{
	size_t next = view->table ? (size_t)(view->table - view->report->tables) + 1 : 0;
	bool sorted = view->options->order != ROWS_AS_GROUPED;

	if (next == view->report->table_count)
		return 0;
	view->table = &view->report->tables[next];
	view->rows.len = 0;
	strtab_free(&view->footnotes);
	for (size_t r = 0; r < view->table->row_count; r++) {
		const struct report_row *row = &view->table->rows[r];
		struct view_row shown = { row, sorted ? rank_of(view, row) : 0 };

		if (view->options->changed_only && !has_changed(view->table, row))
			continue;
		if (vec_push(&view->rows, shown, view->diag) < 0)
			return -1;
	}
	if (sorted)
		vec_sort(&view->rows, compare_rows);
	return 1;
}

int view_finish(struct view *view, int status, const struct buffer *out)
{
	vec_free(&view->rows);
	strtab_free(&view->footnotes);
	return status < 0 ? -1 : buffer_check(out, view->diag);
}

bool view_field_is_new(const struct view *view, size_t field)
{
	return view_at_first(view) ||
	       !span_equal(view->table->key[field], view->table[-1].key[field]);
}
