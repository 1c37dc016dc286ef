/* Tables in GitHub's Markdown, as for a comment on a pull request. */
#include <ctype.h>
#include <math.h>

#include "cells.h"

struct page {
	struct view view;
	struct buffer *out;
	struct buffer name, visible; /* working space */
};

/* Forges find mentions, references and emoji behind a backslash, but not in code. */
static const char linking[] = "@#:";

static void add_escaped(struct buffer *out, const char *name)
{
	for (size_t i = 0; name[i];) {
		size_t run = strspn(name + i, linking);
		char c = name[i];
		bool plain = c == '.' ? !span_ends((struct span){ name, i }, SPAN("www"))
				      : i > 0 && strchr("/-+=,;%()", c);

		if (run > 0) {
			buffer_add_char(out, '`');
			buffer_add(out, (struct span){ name + i, run });
			buffer_add_char(out, '`');
		} else {
			buffer_add_repeated(out, '\\', ispunct((unsigned char)c) && !plain);
			buffer_add_char(out, c);
		}
		i += MAX(run, 1);
	}
}

static void add_name(struct page *page, struct span name)
{
	const char *visible;

	page->visible.len = 0;
	cell_add_name(&page->visible, &page->view, name);
	visible = buffer_text(&page->visible);
	if (strpbrk(visible, linking) && !strpbrk(visible, "`|\\"))
		buffer_printf(page->out, "`%s`", visible);
	else
		add_escaped(page->out, visible);
}

static void next_cell(struct page *page)
{
	buffer_add(page->out, SPAN(" | "));
}

static void add_marks(struct page *page, const struct notes *notes)
{
	buffer_add_repeated(page->out, ' ', notes->count > 0);
	cell_add_marks(page->out, &page->view, notes);
}

static void add_interval(struct page *page, struct estimate ratio)
{
	if (page->view.options->intervals && !isnan(ratio.low)) {
		buffer_add_char(page->out, ' ');
		cell_add_interval(page->out, &page->view, ratio);
	}
}

static void add_headings(struct page *page)
{
	const struct view *view = &page->view;
	struct buffer *out = page->out;
	bool listed = false;

	buffer_add_repeated(out, '\n', !view_at_first(view));
	for (size_t f = 0; f < view->report->table_field_count; f++) {
		if (!view_field_is_new(view, f))
			continue;
		buffer_add(out, SPAN("- "));
		add_name(page, view->report->table_fields[f]);
		buffer_add(out, SPAN(": "));
		add_name(page, view->table->key[f]);
		buffer_add_char(out, '\n');
		listed = true;
	}
	buffer_add(out, listed ? SPAN("\n| ") : SPAN("| "));
	add_name(page, view->table->unit);
	for (size_t c = 0; c < view->table->column_count; c++) {
		page->name.len = 0;
		cell_add_column_name(&page->name, view, c);
		next_cell(page);
		add_name(page, buffer_span(&page->name));
		if (c > 0)
			buffer_add(out, SPAN(" | vs base | P"));
	}
	buffer_add(out, SPAN(" |\n| :-- | --: |"));
	for (size_t c = 1; c < view->table->column_count; c++)
		buffer_add(out, SPAN(" --: | --: | :-- |"));
	buffer_add_char(out, '\n');
}

static void add_comparison(struct page *page, const struct report_row *row, size_t column)
{
	const struct report_cell *cell = &row->cells[column];
	size_t stars = verdict_of_cell(page->view.table, row, column) == VERDICT_SAME ? 0 : 2;

	next_cell(page);
	if (!cell->compared) {
		next_cell(page);
		return;
	}
	buffer_add_repeated(page->out, '*', stars);
	cell_add_delta(page->out, row, column);
	buffer_add_repeated(page->out, '*', stars);
	add_interval(page, cell->ratio);
	next_cell(page);
	cell_add_test(page->out, row, column);
	add_marks(page, &cell->comparison_notes);
}

static void add_row(struct page *page, const struct report_row *row)
{
	struct scale scale = scale_of_row(&page->view, row);

	buffer_add(page->out, SPAN("| "));
	add_name(page, row->label);
	for (size_t c = 0; c < page->view.table->column_count; c++) {
		const struct report_cell *cell = &row->cells[c];

		next_cell(page);
		if (cell->count > 0) {
			cell_add_centre(page->out, cell->value.centre, scale);
			buffer_add(page->out, cell_plus_minus(&page->view));
			cell_add_range(page->out, &page->view, cell->value);
			add_marks(page, &cell->notes);
		}
		if (c > 0)
			add_comparison(page, row, c);
	}
	buffer_add(page->out, SPAN(" |\n"));
}

static void add_geomeans(struct page *page)
{
	buffer_add(page->out, SPAN("| geomean"));
	for (size_t c = 0; c < page->view.table->column_count; c++) {
		const struct report_column *column = &page->view.table->columns[c];

		next_cell(page);
		if (!isnan(column->geomean))
			cell_add_centre(page->out, column->geomean,
					scale_of_value(&page->view, column->geomean));
		if (c > 0) {
			next_cell(page);
			cell_add_change(page->out, column->geomean_ratio.centre);
			add_interval(page, column->geomean_ratio);
			next_cell(page);
		}
		add_marks(page, &column->notes);
	}
	buffer_add(page->out, SPAN(" |\n"));
}

int render_markdown(const struct report *report, const struct render_options *options,
		    struct buffer *out, struct buffer *warnings, struct diag *diag)
{
	struct page page = { .view = { .report = report, .options = options, .diag = diag },
			     .out = out };
	int status;

	(void)warnings;
	while ((status = view_next(&page.view)) > 0) {
		add_headings(&page);
		for (size_t r = 0; r < page.view.rows.len; r++)
			add_row(&page, page.view.rows.at[r].row);
		if (page.view.table->row_count > 1)
			add_geomeans(&page);
		for (uint32_t i = 0; i < strtab_count(&page.view.footnotes); i++) {
			buffer_add_char(out, '\n');
			cell_add_mark(out, &page.view, i);
			buffer_add_char(out, ' ');
			add_name(&page, strtab_get(&page.view.footnotes, i));
			buffer_add_char(out, '\n');
		}
	}
	out->failed |= page.name.failed || page.visible.failed;
	buffer_free(&page.name);
	buffer_free(&page.visible);
	return view_finish(&page.view, status, out);
}
