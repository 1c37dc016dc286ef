/* The report for programs: unscaled numbers, and a row to a line. */
#include <math.h>

#include "base/real.h"
#include "cells.h"
#include "io/escape.h"

static void add_number(struct buffer *out, struct span before, double value)
{
	buffer_add(out, before);
	if (isfinite(value))
		buffer_add_shortest(out, value);
	else
		buffer_add(out, SPAN("null"));
}

static void add_estimate(struct buffer *out, struct span before, struct estimate value)
{
	buffer_add(out, before);
	add_number(out, SPAN("{\"center\":"), value.centre);
	add_number(out, SPAN(",\"low\":"), value.low);
	add_number(out, SPAN(",\"high\":"), value.high);
	buffer_add_char(out, '}');
}

/* Notes come last in each object that has them, so this closes it. */
static void end_with_notes(struct buffer *out, const struct notes *notes)
{
	buffer_add(out, SPAN(",\"notes\":["));
	for (uint32_t i = 0; i < notes->count; i++) {
		buffer_add_repeated(out, ',', i > 0);
		escape_json(out, span_of(notes->text[i]));
	}
	buffer_add(out, SPAN("]}"));
}

static void start_with_key(struct buffer *out, const struct span *fields, const struct span *values,
			   size_t count)
{
	buffer_add(out, SPAN("\n{\"key\":{"));
	for (size_t f = 0; f < count; f++) {
		buffer_add_repeated(out, ',', f > 0);
		escape_json(out, fields[f]);
		buffer_add_char(out, ':');
		escape_json(out, values[f]);
	}
	buffer_add_char(out, '}');
}

static void add_cell(struct buffer *out, const struct view *view, const struct report_row *row,
		     size_t column)
{
	const struct report_cell *cell = &row->cells[column];

	if (cell->count == 0) {
		buffer_add(out, SPAN("null"));
		return;
	}
	buffer_add(out, SPAN("{\"n\":"));
	buffer_add_u64(out, cell->count);
	add_estimate(out, SPAN(",\"value\":"), cell->value);
	if (cell->compared) {
		add_estimate(out, SPAN(",\"change\":{\"ratio\":"), cell->ratio);
		add_number(out, SPAN(",\"p\":"), cell->p);
		buffer_add(out, SPAN(",\"verdict\":"));
		escape_json(out, span_of(verdict_name(verdict_of_cell(view->table, row, column))));
		end_with_notes(out, &cell->comparison_notes);
	}
	end_with_notes(out, &cell->notes);
}

static void add_table(struct buffer *out, const struct view *view)
{
	static const char *const better[] = { "null", "\"lower\"", "\"higher\"" };
	const struct report *report = view->report;
	const struct report_table *table = view->table;

	start_with_key(out, report->table_fields, table->key, report->table_field_count);
	buffer_add(out, SPAN(",\"unit\":"));
	escape_json(out, table->unit);
	buffer_printf(out, ",\"better\":%s,\"exact\":%s,\"columns\":[", better[table->better],
		      table->exact ? "true" : "false");
	for (size_t c = 0; c < table->column_count; c++) {
		const struct report_column *column = &table->columns[c];

		buffer_add_repeated(out, ',', c > 0);
		start_with_key(out, report->column_fields, column->key, report->column_field_count);
		add_number(out, SPAN(",\"geomean\":"), column->geomean);
		if (c > 0)
			add_estimate(out, SPAN(",\"ratio\":"), column->geomean_ratio);
		end_with_notes(out, &column->notes);
	}
	buffer_add(out, SPAN("\n],\"rows\":["));
	for (size_t r = 0; r < view->rows.len; r++) {
		buffer_add_repeated(out, ',', r > 0);
		buffer_add(out, SPAN("\n{\"name\":"));
		escape_json(out, view->rows.at[r].row->label);
		for (size_t c = 0; c < table->column_count; c++) {
			buffer_add(out, c == 0 ? SPAN(",\"cells\":[") : SPAN(","));
			add_cell(out, view, view->rows.at[r].row, c);
		}
		buffer_add(out, SPAN("]}"));
	}
	buffer_add(out, SPAN("\n]}"));
}

int render_json(const struct report *report, const struct render_options *options,
		struct buffer *out, struct buffer *warnings, struct diag *diag)
{
	struct view view = { .report = report, .options = options, .diag = diag };
	size_t start = out->len;
	int status;

	(void)warnings;
	buffer_add(out, SPAN("{\"tables\":["));
	while ((status = view_next(&view)) > 0) {
		buffer_add_repeated(out, ',', !view_at_first(&view));
		add_table(out, &view);
	}
	buffer_add(out, SPAN("]}\n"));
	cell_keep_ascii(out, &view, start, ASCII_BACKSLASH);
	return view_finish(&view, status, out);
}
