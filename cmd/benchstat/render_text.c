/* Aligned tables for a terminal. */
#include <math.h>

#include "cells.h"
#include "grid.h"

/* The grid columns of a table's column. The baseline has only those before SLOT_DELTA. */
enum {
	SLOT_CENTRE,
	SLOT_RANGE,
	SLOT_NOTES,
	SLOT_DELTA,
	SLOT_INTERVAL,
	SLOT_TEST,
	SLOT_LAST,
	SLOTS
};

struct page {
	struct view view;
	struct grid grid;
	struct grid_style label, heading, edge, versus, left, right, range;
};

static size_t first_slot(size_t column)
{
	return column == 0 ? 1 : 1 + SLOT_DELTA + (column - 1) * SLOTS;
}

static void put_label(struct page *page, struct span label)
{
	cell_add_name(&page->grid.text, &page->view, label);
	grid_put(&page->grid, 0, 1, &page->label);
}

static void put_notes(struct page *page, size_t slot, const struct notes *notes)
{
	if (notes->count == 0)
		return;
	cell_add_marks(&page->grid.text, &page->view, notes);
	grid_put(&page->grid, slot, 1, &page->left);
}

static void put_interval(struct page *page, size_t slot, struct estimate ratio)
{
	if (!page->view.options->intervals)
		return;
	cell_add_interval(&page->grid.text, &page->view, ratio);
	grid_put(&page->grid, slot, 1, &page->right);
}

static bool agree_up_to(const struct report_column *a, const struct report_column *b, size_t field)
{
	for (size_t f = 0; f <= field; f++)
		if (!span_equal(a->key[f], b->key[f]))
			return false;
	return true;
}

static void put_field_line(struct page *page, size_t field)
{
	const struct report_column *columns = page->view.table->columns;
	size_t count = page->view.table->column_count;

	put_label(page, SPAN(""));
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && agree_up_to(&columns[first], &columns[end], field))
			end++;
		cell_add_name(&page->grid.text, &page->view, columns[first].key[field]);
		grid_put(&page->grid, first_slot(first), first_slot(end) - first_slot(first),
			 &page->heading);
	}
	grid_put(&page->grid, first_slot(count), 1, &page->edge);
}

static void put_unit_line(struct page *page)
{
	const struct report_table *table = page->view.table;

	put_label(page, SPAN(""));
	for (size_t c = 0; c < table->column_count; c++) {
		grid_let_grow(&page->grid, first_slot(c) + SLOT_CENTRE);
		cell_add_name(&page->grid.text, &page->view, table->unit);
		grid_put(&page->grid, first_slot(c), SLOT_DELTA, &page->heading);
		if (c == 0)
			continue;
		buffer_add(&page->grid.text, SPAN("vs base"));
		grid_put(&page->grid, first_slot(c) + SLOT_DELTA, SLOTS - SLOT_DELTA,
			 &page->versus);
	}
	grid_put(&page->grid, first_slot(table->column_count), 1, &page->edge);
}

static void put_row(struct page *page, const struct report_row *row)
{
	struct scale scale = scale_of_row(&page->view, row);
	struct grid *grid = &page->grid;

	put_label(page, row->label);
	for (size_t c = 0; c < page->view.table->column_count; c++) {
		const struct report_cell *cell = &row->cells[c];
		size_t slot = first_slot(c);

		if (cell->count == 0)
			continue;
		cell_add_centre(&grid->text, cell->value.centre, scale);
		grid_put(grid, slot + SLOT_CENTRE, 1, &page->right);
		cell_add_range(&grid->text, &page->view, cell->value);
		grid_put(grid, slot + SLOT_RANGE, 1, &page->range);
		put_notes(page, slot + SLOT_NOTES, &cell->notes);
		if (!cell->compared)
			continue;
		cell_add_delta(&grid->text, row, c);
		grid_put(grid, slot + SLOT_DELTA, 1, &page->right);
		put_interval(page, slot + SLOT_INTERVAL, cell->ratio);
		buffer_add_char(&grid->text, '(');
		cell_add_test(&grid->text, row, c);
		buffer_add_char(&grid->text, ')');
		grid_put(grid, slot + SLOT_TEST, 1, &page->left);
		put_notes(page, slot + SLOT_LAST, &cell->comparison_notes);
	}
}

static void put_geomeans(struct page *page)
{
	struct grid *grid = &page->grid;

	put_label(page, SPAN("geomean"));
	for (size_t c = 0; c < page->view.table->column_count; c++) {
		const struct report_column *column = &page->view.table->columns[c];
		double ratio = column->geomean_ratio.centre;

		if (!isnan(column->geomean)) {
			cell_add_centre(&grid->text, column->geomean,
					scale_of_value(&page->view, column->geomean));
			grid_put(grid, first_slot(c) + SLOT_CENTRE, 1, &page->right);
		}
		if (c > 0) {
			cell_add_change(&grid->text, ratio);
			grid_put(grid, first_slot(c) + SLOT_DELTA, 1,
				 isnan(ratio) ? &page->left : &page->right);
			put_interval(page, first_slot(c) + SLOT_INTERVAL, column->geomean_ratio);
		}
		put_notes(page, first_slot(c + 1) - 1, &column->notes);
	}
}

static int add_table(struct buffer *out, struct page *page)
{
	const struct view *view = &page->view;

	buffer_add_repeated(out, '\n', !view_at_first(view));
	for (size_t f = 0; f < view->report->table_field_count; f++) {
		if (!view_field_is_new(view, f))
			continue;
		cell_add_name(out, view, view->report->table_fields[f]);
		buffer_add(out, SPAN(": "));
		cell_add_name(out, view, view->table->key[f]);
		buffer_add_char(out, '\n');
	}
	if (grid_start(&page->grid, first_slot(view->table->column_count) + 1, view->diag) < 0)
		return -1;
	for (size_t f = 0; f < view->report->column_field_count; f++)
		put_field_line(page, f);
	put_unit_line(page);
	for (size_t r = 0; r < view->rows.len; r++)
		put_row(page, view->rows.at[r].row);
	if (view->table->row_count > 1)
		put_geomeans(page);
	if (grid_write(&page->grid, out, view->diag) < 0)
		return -1;
	for (uint32_t i = 0; i < strtab_count(&view->footnotes); i++) {
		cell_add_mark(out, view, i);
		buffer_add_char(out, ' ');
		cell_add_name(out, view, strtab_get(&view->footnotes, i));
		buffer_add_char(out, '\n');
	}
	return 1;
}

int render_text(const struct report *report, const struct render_options *options,
		struct buffer *out, struct buffer *warnings, struct diag *diag)
{
	struct page page = {
		.view = { .report = report, .options = options, .diag = diag },
		.label = grid_style_of(SPAN(""), ALIGN_LEFT),
		.heading = grid_style_of(options->ascii ? SPAN(" | ") : SPAN(" │ "), ALIGN_CENTRE),
		.edge = grid_style_of(options->ascii ? SPAN(" |") : SPAN(" │"), ALIGN_LEFT),
		.versus = grid_style_of(SPAN("  "), ALIGN_LEFT),
		.left = grid_style_of(SPAN(" "), ALIGN_LEFT),
		.right = grid_style_of(SPAN(" "), ALIGN_RIGHT),
	};
	int status;

	(void)warnings;
	page.range = grid_style_of(cell_plus_minus(&page.view), ALIGN_RIGHT);
	do
		status = view_next(&page.view);
	while (status > 0 && (status = add_table(out, &page)) > 0);
	grid_free(&page.grid);
	return view_finish(&page.view, status, out);
}
