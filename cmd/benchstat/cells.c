#include "cells.h"

#include <math.h>

#include "base/real.h"
#include "base/utf8.h"
#include "io/escape.h"

enum { USUAL_DECIMALS = 3 };

struct prefix {
	const char *text, *ascii;
	double factor;
	double least[USUAL_DECIMALS]; /* that is shown with 1, 2 and 3 decimals */
};

/* The limits are literals, since products would round otherwise. */
static const struct prefix decimal_prefixes[] = {
	{ "T", "T", 1e12, { 99.995e12, 9.9995e12, 0.99995e12 } },
	{ "G", "G", 1e9, { 99.995e9, 9.9995e9, 0.99995e9 } },
	{ "M", "M", 1e6, { 99.995e6, 9.9995e6, 0.99995e6 } },
	{ "k", "k", 1e3, { 99.995e3, 9.9995e3, 0.99995e3 } },
	{ "", "", 1, { 99.995, 9.9995, 0.99995 } },
	{ "m", "m", 1e-3, { 99.995e-3, 9.9995e-3, 0.99995e-3 } },
	{ "µ", "u", 1e-6, { 99.995e-6, 9.9995e-6, 0.99995e-6 } },
	{ "n", "n", 1e-9, { 99.995e-9, 9.9995e-9, 0.99995e-9 } },
};

#define BINARY(text, f)                                                                            \
	{                                                                                          \
		text, text, f,                                                                     \
		{                                                                                  \
			99.995 * (f), 9.9995 * (f), 0.99995 * (f)                                  \
		}                                                                                  \
	}

static const struct prefix binary_prefixes[] = {
	BINARY("Ti", 0x1p40), BINARY("Gi", 0x1p30), BINARY("Mi", 0x1p20),
	BINARY("Ki", 0x1p10), BINARY("", 1.0),
};

struct scale scale_of_value(const struct view *view, double value)
{
	static const double least_below_last[] = { 9.9995e-1, 9.9995e-2, 9.9995e-3, 9.9995e-4,
						   9.9995e-5, 9.9995e-6, 9.9995e-7 };
	const struct prefix *prefix = view->table->binary ? binary_prefixes : decimal_prefixes;
	size_t left = view->table->binary ? COUNT_OF(binary_prefixes) : COUNT_OF(decimal_prefixes);
	double size = fabs(value);
	int decimals = 1;

	if (size == 0)
		return (struct scale){ 1, USUAL_DECIMALS, "" };
	for (; left > 1 && size < prefix->least[USUAL_DECIMALS - 1]; left--)
		prefix++;
	while (decimals <= USUAL_DECIMALS && size < prefix->least[decimals - 1])
		decimals++;
	if (decimals > USUAL_DECIMALS) {
		decimals = USUAL_DECIMALS;
		for (size_t i = 0; i < COUNT_OF(least_below_last); i++)
			decimals += size / prefix->factor < least_below_last[i];
	}
	return (struct scale){ prefix->factor, decimals,
			       view->options->ascii ? prefix->ascii : prefix->text };
}

struct scale scale_of_row(const struct view *view, const struct report_row *row)
{
	double least = 0;

	for (size_t c = 0; c < view->table->column_count; c++) {
		double size = row->cells[c].count > 0 ? fabs(row->cells[c].value.centre) : 0;

		if (size > 0 && (least == 0 || size < least))
			least = size;
	}
	return scale_of_value(view, least);
}

void cell_add_centre(struct buffer *out, double value, struct scale scale)
{
	buffer_add_fixed(out, value / scale.factor, scale.decimals);
	if (!isnan(value))
		buffer_add(out, span_of(scale.prefix));
}

struct span cell_plus_minus(const struct view *view)
{
	return view->options->ascii ? SPAN(" +/- ") : SPAN(" ± ");
}

static void add_infinity(struct buffer *out, const struct view *view)
{
	buffer_add(out, view->options->ascii ? SPAN("inf") : SPAN("∞"));
}

static bool same_sign(double a, double b)
{
	return (a > 0 && b > 0) || (a < 0 && b < 0) || (a == 0 && b == 0);
}

void cell_add_range(struct buffer *out, const struct view *view, struct estimate value)
{
	if (isinf(value.low) || isinf(value.high)) {
		add_infinity(out, view);
	} else if (!same_sign(value.low, value.centre) || !same_sign(value.high, value.centre)) {
		buffer_add_char(out, '?');
	} else if (value.centre == 0) {
		buffer_add(out, SPAN("0%"));
	} else {
		double low = value.low / value.centre, high = value.high / value.centre;

		buffer_add_fixed(out, 100 * MAX(fabs(high - 1), fabs(1 - low)), 0);
		buffer_add_char(out, '%');
	}
}

void cell_add_change(struct buffer *out, double ratio)
{
	if (isnan(ratio))
		buffer_add_char(out, '?');
	else
		buffer_add_signed_percent(out, (ratio - 1) * 100);
}

static void add_bound(struct buffer *out, const struct view *view, double ratio)
{
	if (isinf(ratio)) {
		buffer_add_char(out, ratio < 0 ? '-' : '+');
		add_infinity(out, view);
	} else {
		cell_add_change(out, ratio);
	}
}

void cell_add_interval(struct buffer *out, const struct view *view, struct estimate ratio)
{
	if (isnan(ratio.low) || isnan(ratio.high))
		return;
	buffer_add_char(out, '[');
	add_bound(out, view, ratio.low);
	buffer_add(out, SPAN(", "));
	add_bound(out, view, ratio.high);
	buffer_add_char(out, ']');
}

void cell_add_delta(struct buffer *out, const struct report_row *row, size_t column)
{
	const struct report_cell *cell = &row->cells[column];
	double base = row->cells[0].value.centre;

	if (!cell->significant && !isnan(cell->p))
		buffer_add_char(out, '~');
	else if (cell->value.centre == base)
		buffer_add(out, SPAN("0.00%"));
	else
		cell_add_change(out, base == 0 ? NAN : cell->value.centre / base);
}

void cell_add_test(struct buffer *out, const struct report_row *row, size_t column)
{
	const struct report_cell *cell = &row->cells[column];

	if (!isnan(cell->p)) {
		buffer_add(out, SPAN("p="));
		buffer_add_fixed(out, cell->p, 3);
		buffer_add_char(out, ' ');
	}
	buffer_add(out, SPAN("n="));
	buffer_add_u64(out, row->cells[0].count);
	if (cell->count != row->cells[0].count) {
		buffer_add_char(out, '+');
		buffer_add_u64(out, cell->count);
	}
}

void cell_add_mark(struct buffer *out, const struct view *view, uint32_t footnote)
{
	static const char *const raised[] = { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" };
	uint32_t number = footnote + 1, place = 1;

	if (view->options->ascii) {
		buffer_printf(out, "[%" PRIu32 "]", number);
		return;
	}
	while (number / place >= 10)
		place *= 10;
	for (; place > 0; place /= 10)
		buffer_add(out, span_of(raised[number / place % 10]));
}

void cell_add_marks(struct buffer *out, struct view *view, const struct notes *notes)
{
	for (uint32_t i = 0, footnote; i < notes->count; i++) {
		if (strtab_add(&view->footnotes, span_of(notes->text[i]), &footnote, view->diag) <
		    0) {
			out->failed = true;
			return;
		}
		buffer_add_repeated(out, ' ', i > 0);
		cell_add_mark(out, view, footnote);
	}
}

void cell_add_name(struct buffer *out, const struct view *view, struct span name)
{
	size_t start = out->len, copied = 0;

	for (size_t i = 0; i < name.len; i++) {
		unsigned char c = (unsigned char)name.ptr[i];

		if ((c >= ' ' && c != 0x7f) || c == '\t')
			continue;
		buffer_add(out, span_from(span_head(name, i), copied));
		escape_visible(out, (struct span){ name.ptr + i, 1 });
		copied = i + 1;
	}
	buffer_add(out, span_from(name, copied));
	cell_keep_ascii(out, view, start, ASCII_BACKSLASH);
}

void cell_add_column_name(struct buffer *out, const struct view *view, size_t column)
{
	size_t start = out->len;

	for (size_t f = 0; f < view->report->column_field_count; f++) {
		struct span value = view->table->columns[column].key[f];

		buffer_add_repeated(out, ' ', out->len > start && value.len > 0);
		buffer_add(out, value);
	}
}

void cell_keep_ascii(struct buffer *out, const struct view *view, size_t start,
		     enum ascii_escape escape)
{
	struct buffer copy = { 0 };

	if (!view->options->ascii)
		return;
	buffer_add(&copy, span_from(buffer_span(out), start));
	out->len = start;
	out->failed |= copy.failed;
	for (struct span rest = buffer_span(&copy); rest.len > 0;) {
		uint32_t c = utf8_next(&rest);

		if (c < 0x80)
			buffer_add_char(out, (char)c);
		else if (escape == ASCII_ENTITY)
			buffer_printf(out, "&#%" PRIu32 ";", c);
		else if (c <= 0xffff)
			buffer_printf(out, "\\u%04" PRIx32, c);
		else /* as UTF-16 surrogates, which is how JSON wants it */
			buffer_printf(out, "\\u%04" PRIx32 "\\u%04" PRIx32,
				      0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
	}
	buffer_free(&copy);
}
