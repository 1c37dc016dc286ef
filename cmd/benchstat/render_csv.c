/* Tables for a spreadsheet. Notes go to stderr, each with the name of its cell. */
#include <math.h>

#include "base/real.h"
#include "cells.h"
#include "io/escape.h"

/* The fields of a column. The baseline has two, and the bounds are there on request. */
enum { FIELD_CENTRE, FIELD_RANGE, FIELD_DELTA, FIELD_TEST, FIELD_LOW, FIELD_HIGH, FIELDS };

struct sheet {
	struct view view;
	struct buffer *out, *warnings;
	size_t record, field; /* where the output stands, from 0 */
};

static size_t first_field(const struct sheet *sheet, size_t column)
{
	size_t each = sheet->view.options->intervals ? FIELDS : FIELD_LOW;

	return column == 0 ? 1 : 1 + FIELD_DELTA + (column - 1) * each;
}

/* Returns the output, standing at that field of the column. */
static struct buffer *move_to(struct sheet *sheet, size_t column, size_t field)
{
	for (field += first_field(sheet, column); sheet->field < field; sheet->field++)
		buffer_add_char(sheet->out, ',');
	return sheet->out;
}

static void end_record(struct sheet *sheet)
{
	buffer_add_char(sheet->out, '\n');
	sheet->record++;
	sheet->field = 0;
}

static void end_full_record(struct sheet *sheet)
{
	size_t width = first_field(sheet, sheet->view.table->column_count);

	buffer_add_repeated(sheet->out, ',', width - 1 - sheet->field);
	end_record(sheet);
}

static void warn(struct sheet *sheet, size_t column, size_t field, const struct notes *notes)
{
	for (uint32_t i = 0; i < notes->count; i++) {
		char letters[16], *end = letters + sizeof letters, *at = end;

		for (size_t n = first_field(sheet, column) + field + 1; n > 0; n = (n - 1) / 26)
			*--at = (char)('A' + (n - 1) % 26);
		buffer_add(sheet->warnings, (struct span){ at, (size_t)(end - at) });
		buffer_add_u64(sheet->warnings, sheet->record + 1);
		buffer_add(sheet->warnings, SPAN(": "));
		cell_add_name(sheet->warnings, &sheet->view, span_of(notes->text[i]));
		buffer_add_char(sheet->warnings, '\n');
	}
}

static void add_bounds(struct sheet *sheet, size_t column, struct estimate ratio)
{
	if (!sheet->view.options->intervals)
		return;
	if (isfinite(ratio.low))
		cell_add_change(move_to(sheet, column, FIELD_LOW), ratio.low);
	if (isfinite(ratio.high))
		cell_add_change(move_to(sheet, column, FIELD_HIGH), ratio.high);
}

static void add_table_fields(struct sheet *sheet)
{
	const struct view *view = &sheet->view;
	struct buffer line = { 0 };

	if (!view_at_first(view))
		end_record(sheet);
	for (size_t f = 0; f < view->report->table_field_count; f++, line.len = 0) {
		if (!view_field_is_new(view, f))
			continue;
		buffer_add(&line, view->report->table_fields[f]);
		buffer_add(&line, SPAN(": "));
		buffer_add(&line, view->table->key[f]);
		escape_csv(sheet->out, buffer_span(&line));
		end_record(sheet);
	}
	sheet->out->failed |= line.failed;
	buffer_free(&line);
}

static void add_headings(struct sheet *sheet)
{
	static const char *const names[FIELDS] = { "", "CI", "vs base", "P", "low", "high" };
	const struct report_table *table = sheet->view.table;

	for (size_t f = 0; f < sheet->view.report->column_field_count; f++) {
		for (size_t c = 0; c < table->column_count; c++)
			escape_csv(move_to(sheet, c, FIELD_CENTRE), table->columns[c].key[f]);
		end_full_record(sheet);
	}
	for (size_t c = 0; c < table->column_count; c++) {
		escape_csv(move_to(sheet, c, FIELD_CENTRE), table->unit);
		for (size_t f = 1; f < first_field(sheet, c + 1) - first_field(sheet, c); f++)
			buffer_add(move_to(sheet, c, f), span_of(names[f]));
	}
	end_record(sheet);
}

static void add_row(struct sheet *sheet, const struct report_row *row)
{
	escape_csv(sheet->out, row->label);
	for (size_t c = 0; c < sheet->view.table->column_count; c++) {
		const struct report_cell *cell = &row->cells[c];

		if (cell->count == 0)
			continue;
		buffer_add_shortest(move_to(sheet, c, FIELD_CENTRE), cell->value.centre);
		cell_add_range(move_to(sheet, c, FIELD_RANGE), &sheet->view, cell->value);
		warn(sheet, c, FIELD_CENTRE, &cell->notes);
		if (!cell->compared)
			continue;
		cell_add_delta(move_to(sheet, c, FIELD_DELTA), row, c);
		cell_add_test(move_to(sheet, c, FIELD_TEST), row, c);
		add_bounds(sheet, c, cell->ratio);
		warn(sheet, c, FIELD_DELTA, &cell->comparison_notes);
	}
	end_record(sheet);
}

static void add_geomeans(struct sheet *sheet)
{
	buffer_add(sheet->out, SPAN("geomean"));
	for (size_t c = 0; c < sheet->view.table->column_count; c++) {
		const struct report_column *column = &sheet->view.table->columns[c];

		if (!isnan(column->geomean))
			buffer_add_shortest(move_to(sheet, c, FIELD_CENTRE), column->geomean);
		if (c > 0) {
			cell_add_change(move_to(sheet, c, FIELD_DELTA),
					column->geomean_ratio.centre);
			add_bounds(sheet, c, column->geomean_ratio);
		}
		warn(sheet, c, FIELD_CENTRE, &column->notes);
	}
	end_full_record(sheet);
}

int render_csv(const struct report *report, const struct render_options *options,
	       struct buffer *out, struct buffer *warnings, struct diag *diag)
{
	struct sheet sheet = { .view = { .report = report, .options = options, .diag = diag },
			       .out = out,
			       .warnings = warnings };
	size_t start = out->len;
	int status;

	while ((status = view_next(&sheet.view)) > 0) {
		add_table_fields(&sheet);
		add_headings(&sheet);
		for (size_t r = 0; r < sheet.view.rows.len; r++)
			add_row(&sheet, sheet.view.rows.at[r].row);
		add_geomeans(&sheet);
	}
	cell_keep_ascii(out, &sheet.view, start, ASCII_BACKSLASH);
	out->failed |= warnings->failed;
	return view_finish(&sheet.view, status, out);
}
