#include "io/table.h"

#include "base/real.h"
#include "base/utf8.h"
#include "base/util.h"
#include "io/amount.h"
#include "io/escape.h"

const char *const table_format_names[] = { "text", "tsv", "json", NULL };

static void end_cell(struct table *t)
{
	bool within_record = t->format == TABLE_CSV && ++t->cell_count % t->column_count != 0;

	buffer_add_char(&t->cells, within_record ? ',' : '\n');
}

void table_add_text(struct table *t, struct span text)
{
	if (t->format == TABLE_TEXT)
		escape_visible(&t->cells, text);
	else if (t->format == TABLE_TSV)
		escape_tsv(&t->cells, text);
	else if (t->format == TABLE_CSV)
		escape_csv(&t->cells, text);
	else
		escape_json(&t->cells, text);
	end_cell(t);
}

void table_add_escaped(struct table *t, struct span text)
{
	if (t->format != TABLE_TSV) {
		table_add_text(t, text);
		return;
	}
	buffer_add(&t->cells, text);
	end_cell(t);
}

void table_add_absent(struct table *t)
{
	if (t->format == TABLE_TEXT || t->format == TABLE_JSON)
		buffer_add(&t->cells, t->format == TABLE_TEXT ? SPAN("(none)") : SPAN("null"));
	end_cell(t);
}

void table_add_integer(struct table *t, int64_t value)
{
	table_add_amount(t, value, SPAN(""));
}

void table_add_amount(struct table *t, int64_t value, struct span unit)
{
	if (t->format == TABLE_TEXT)
		amount_add(&t->cells, value, unit);
	else
		buffer_add_i64(&t->cells, value);
	end_cell(t);
}

void table_add_real(struct table *t, double value, struct span unit)
{
	if (t->format == TABLE_TEXT && amount_is_scaled(unit)) {
		table_add_amount(t, value < 0x1p63 ? (int64_t)(value + 0.5) : INT64_MAX, unit);
		return;
	}
	buffer_add_fixed(&t->cells, value, 3);
	while (span_ends(buffer_span(&t->cells), SPAN("0")))
		t->cells.len--;
	t->cells.len -= span_ends(buffer_span(&t->cells), SPAN("."));
	end_cell(t);
}

void table_add_flag(struct table *t, bool value)
{
	if (t->format == TABLE_JSON)
		buffer_add(&t->cells, value ? SPAN("true") : SPAN("false"));
	else
		buffer_add_char(&t->cells, value ? '1' : '0');
	end_cell(t);
}

void table_mark_estimate(struct table *t)
{
	buffer_add_repeated(&t->cells, '~', t->format == TABLE_TEXT);
}

void table_add_share(struct table *t, int64_t part, int64_t whole)
{
	if (t->format == TABLE_TEXT)
		amount_add_percent(&t->cells, part, whole);
	else
		amount_add_fraction(&t->cells, part, whole);
	end_cell(t);
}

static void add_aligned(const struct table *t, size_t column, size_t width, struct span cell,
			struct buffer *out)
{
	bool is_last = column + 1 == t->column_count, left = t->columns[column].left_aligned;
	size_t padding = width - utf8_count(cell);

	buffer_add_repeated(out, ' ', left ? 0 : padding);
	buffer_add(out, cell);
	buffer_add_repeated(out, ' ', is_last ? 0 : 2 + (left ? padding : 0));
	if (!is_last)
		return;
	while (span_ends(buffer_span(out), SPAN(" ")))
		out->len--;
	buffer_add_char(out, '\n');
}

static void render_text(const struct table *t, struct buffer *out)
{
	size_t *widths = calloc(t->column_count, sizeof *widths), n = t->column_count;
	struct span rest = buffer_span(&t->cells), cell;

	if (!widths) {
		out->failed = true;
		return;
	}
	for (size_t i = 0; span_next(&rest, '\n', &cell); i++)
		widths[i % n] = MAX(widths[i % n], utf8_count(cell));
	for (size_t i = 0; i < n; i++) {
		widths[i] = MAX(widths[i], strlen(t->columns[i].name));
		add_aligned(t, i, widths[i], span_of(t->columns[i].name), out);
	}
	rest = buffer_span(&t->cells);
	for (size_t i = 0; span_next(&rest, '\n', &cell); i++)
		add_aligned(t, i % n, widths[i % n], cell, out);
	free(widths);
}

static void render_tsv(const struct table *t, struct buffer *out)
{
	struct span rest = buffer_span(&t->cells), cell;

	while (rest.len > 0) {
		for (size_t i = 0, shown = 0; i < t->column_count && span_next(&rest, '\n', &cell);
		     i++) {
			if (t->columns[i].not_in_tsv)
				continue;
			buffer_add_repeated(out, '\t', shown++ > 0);
			buffer_add(out, cell);
		}
		buffer_add_char(out, '\n');
	}
}

static void render_json(const struct table *t, struct buffer *out)
{
	struct span rest = buffer_span(&t->cells), cell;

	for (bool is_first = !t->is_begun; rest.len > 0; is_first = false) {
		buffer_add(out, is_first ? SPAN("[\n{") : SPAN(",\n{"));
		for (size_t i = 0; i < t->column_count && span_next(&rest, '\n', &cell); i++) {
			buffer_add_repeated(out, ',', i > 0);
			escape_json(out, span_of(t->columns[i].name));
			buffer_add_char(out, ':');
			buffer_add(out, cell);
		}
		buffer_add_char(out, '}');
	}
}

static void render_csv(const struct table *t, struct buffer *out)
{
	for (size_t i = 0; !t->is_begun && i < t->column_count; i++) {
		escape_csv(out, span_of(t->columns[i].name));
		buffer_add_char(out, i + 1 < t->column_count ? ',' : '\n');
	}
	buffer_add(out, buffer_span(&t->cells));
}

static void render(struct table *t, struct buffer *out)
{
	if (t->cells.failed)
		out->failed = true;
	else if (t->format == TABLE_TEXT)
		render_text(t, out);
	else if (t->format == TABLE_TSV)
		render_tsv(t, out);
	else if (t->format == TABLE_CSV)
		render_csv(t, out);
	else
		render_json(t, out);
	t->is_begun |= t->cells.len > 0;
	t->cells.len = 0;
}

void table_move_rows(struct table *t, struct buffer *out)
{
	if (t->format != TABLE_TEXT && t->cells.len > 0)
		render(t, out);
}

void table_finish(struct table *t, struct buffer *out)
{
	render(t, out);
	if (t->format == TABLE_JSON)
		buffer_add(out, t->is_begun ? SPAN("\n]\n") : SPAN("[]\n"));
	buffer_free(&t->cells);
}
