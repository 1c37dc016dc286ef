/* A sheet as benchmark lines: one sample of each figure. */
#include "base/real.h"
#include "base/utf8.h"
#include "io/amount.h"
#include "sheet.h"

/* What would end the name or one of its parts is written as in a URL. */
static void add_encoded(struct buffer *out, struct span text, bool is_key)
{
	while (text.len > 0) {
		const char *at = text.ptr;
		uint32_t c = utf8_next(&text);
		bool is_special = c < ' ' || c == 0x7f || utf8_is_space(c) || c == '%' ||
				  c == '/' || (c == '=' && is_key) ||
				  (c == '-' && span_is_digits(text));

		for (; at < text.ptr; at++)
			if (is_special)
				buffer_printf(out, "%%%02X", (unsigned char)*at);
			else
				buffer_add_char(out, *at);
	}
}

static void add_name(const struct sheet *sheet, const struct sheet_line *line, struct buffer *out)
{
	const struct request *r = sheet->request;
	struct buffer label = { 0 };

	buffer_add(out, SPAN("BenchmarkSpans"));
	if (r->split.kind != SPLIT_NONE)
		buffer_printf(out, "/group=%s", sheet_group_name(line));
	for (size_t i = 0; r->split.kind == SPLIT_NONE && i < r->summary.facet_count; i++) {
		label.len = 0;
		if (!summary_add_label(sheet->summary, line->row, i, SPAN(">"), &label))
			continue;
		buffer_add_char(out, '/');
		add_encoded(out, span_of(r->facet_names[i]), true);
		buffer_add_char(out, '=');
		add_encoded(out, buffer_span(&label), false);
	}
	out->failed |= label.failed;
	buffer_free(&label);
}

/* Such as ns/op, total-ns, user-p99-ns, switches/op and user-share. */
static void add_unit(const struct sheet *sheet, const struct heading *column, struct buffer *out)
{
	bool is_time = sheet->measure != MEASURE_SWITCHES;
	const char *unit = is_time ? "ns" : "switches";

	if (column->statistic == STATISTIC_SHARE && !is_time)
		buffer_add(out, SPAN("switches-"));
	if (is_time && sheet->measure != MEASURE_REAL)
		buffer_printf(out, "%s-", measure_names[sheet->measure]);
	if (column->statistic == STATISTIC_COUNT && !is_time)
		buffer_printf(out, "switches-%s", column->name);
	else if (column->statistic == STATISTIC_COUNT || column->statistic == STATISTIC_SHARE)
		buffer_add(out, span_of(column->name));
	else if (column->statistic == STATISTIC_MEAN)
		buffer_printf(out, "%s/op", unit);
	else
		buffer_printf(out, "%s-%s", column->name, unit);
}

int render_benchmarks(const struct sheet *sheet, struct buffer *out, struct diag *diag)
{
	for (size_t i = 0; i < sheet->lines.len; i++) {
		const struct sheet_line *line = &sheet->lines.at[i];
		struct figure figures[MAX_COLUMNS];
		int has_estimate = sheet_figures(sheet, line, figures, diag);

		if (has_estimate < 0)
			return -1;
		if (has_estimate) {
			buffer_add(out, SPAN("# estimated: "));
			add_name(sheet, line, out);
			buffer_add_char(out, '\n');
		}
		add_name(sheet, line, out);
		buffer_add(out, SPAN(" 1"));
		for (size_t j = 0; j < sheet->column_count; j++) {
			enum statistic statistic = sheet->columns[j].statistic;

			buffer_add_char(out, ' ');
			if (statistic == STATISTIC_SHARE)
				amount_add_fraction(out, figures[j].integer,
						    sheet->summary->whole[sheet->measure]);
			else if (statistic_is_real(statistic))
				buffer_add_shortest(out, figures[j].real);
			else
				buffer_add_i64(out, figures[j].integer);
			buffer_add_char(out, ' ');
			add_unit(sheet, &sheet->columns[j], out);
		}
		buffer_add_char(out, '\n');
	}
	return 0;
}
