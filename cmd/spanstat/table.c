/* Sheets as text, with a table for each measure, or as one table for other programs. */
#include "io/amount.h"
#include "io/escape.h"
#include "io/output.h"
#include "sheet.h"

struct layout {
	struct table table;
	struct table_column columns[MAX_COLUMNS + MAX_FACETS + 2];
	struct buffer key_names[MAX_FACETS], label;
	bool has_estimate; /* in some line so far */
};

static struct span unit_of(const struct sheet *sheet)
{
	return sheet->measure == MEASURE_SWITCHES ? SPAN("") : SPAN("nanoseconds");
}

static void add_column(struct layout *l, const char *name, bool is_text)
{
	l->columns[l->table.column_count++] = (struct table_column){ name, is_text, false };
}

/* For programs a key has a prefix, since it may be called "name" or "count" itself. */
static const char *name_key(struct layout *l, size_t facet, const char *key)
{
	struct buffer *name = &l->key_names[facet];

	if (l->table.format == TABLE_TEXT) {
		escape_visible(name, span_of(key));
	} else {
		buffer_add(name, SPAN("key:"));
		buffer_add(name, span_of(key));
	}
	return buffer_text(name);
}

static void start_table(struct layout *l, const struct sheet *sheet)
{
	const struct request *r = sheet->request;
	bool is_text = r->format == TABLE_TEXT;

	*l = (struct layout){ .table = { .format = r->format, .columns = l->columns } };
	if (!is_text)
		add_column(l, "measure", true);
	for (size_t i = 0; i < sheet->column_count; i++)
		add_column(l, sheet->columns[i].name, false);
	if (!is_text)
		add_column(l, "estimated", false);
	if (r->split.kind != SPLIT_NONE)
		add_column(l, "group", true);
	for (size_t i = 0; r->split.kind == SPLIT_NONE && i < r->summary.facet_count; i++)
		add_column(l,
			   r->summary.facets[i].kind == FACET_KEY
				   ? name_key(l, i, r->facet_names[i])
				   : r->facet_names[i],
			   true);
	for (size_t i = 0; r->format == TABLE_TSV && r->with_header && i < l->table.column_count;
	     i++)
		table_add_text(&l->table, span_of(l->columns[i].name));
}

static void finish_table(struct layout *l, struct buffer *out)
{
	table_finish(&l->table, out);
	out->failed |= l->label.failed;
	buffer_free(&l->label);
	for (size_t i = 0; i < MAX_FACETS; i++) {
		out->failed |= l->key_names[i].failed;
		buffer_free(&l->key_names[i]);
	}
}

static void add_figure(struct table *t, const struct sheet *sheet, enum statistic statistic,
		       struct figure figure)
{
	if (figure.is_estimate)
		table_mark_estimate(t);
	if (statistic == STATISTIC_COUNT)
		table_add_integer(t, figure.integer);
	else if (statistic == STATISTIC_SHARE)
		table_add_share(t, figure.integer, sheet->summary->whole[sheet->measure]);
	else if (statistic_is_real(statistic))
		table_add_real(t, figure.real, unit_of(sheet));
	else
		table_add_amount(t, figure.integer, unit_of(sheet));
}

static int add_line(struct layout *l, const struct sheet *sheet, const struct sheet_line *line,
		    struct diag *diag)
{
	const struct request *r = sheet->request;
	struct table *t = &l->table;
	struct figure figures[MAX_COLUMNS];
	int has_estimate = sheet_figures(sheet, line, figures, diag);

	if (has_estimate < 0)
		return -1;
	l->has_estimate |= has_estimate > 0;
	if (t->format != TABLE_TEXT)
		table_add_text(t, span_of(measure_names[sheet->measure]));
	for (size_t i = 0; i < sheet->column_count; i++)
		add_figure(t, sheet, sheet->columns[i].statistic, figures[i]);
	if (t->format != TABLE_TEXT)
		table_add_flag(t, has_estimate);
	if (r->split.kind != SPLIT_NONE) {
		table_add_text(t, span_of(sheet_group_name(line)));
		return 0;
	}
	for (size_t i = 0; i < r->summary.facet_count; i++) {
		l->label.len = 0;
		if (summary_add_label(sheet->summary, line->row, i, PATH_SEPARATOR, &l->label))
			table_add_text(t, buffer_span(&l->label));
		else
			table_add_absent(t);
	}
	return 0;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void add_title(const struct sheet *sheet, struct buffer *out)
{
	static const char *const titles[] = { "Real time", "User time", "System time",
					      "Context switches" };
	const struct summary *s = sheet->summary;

	buffer_printf(out, "%s: ", titles[sheet->measure]);
	amount_add(out, s->whole[sheet->measure], unit_of(sheet));
	buffer_printf(out, " in %" PRIu64 " span%s", s->span_count, plural(s->span_count));
	if (s->input_count > 1)
		buffer_printf(out, " of %" PRIu64 " files", s->input_count);
	if (sheet->request->split.kind != SPLIT_NONE) {
		buffer_add(out, SPAN("; large items have at least "));
		amount_add(out, sheet->threshold, unit_of(sheet));
	}
	buffer_add_char(out, '\n');
}

static void add_left_out(const struct sheet *sheet, struct buffer *out)
{
	buffer_printf(out, "and %zu more row%s with ", sheet->left_out, plural(sheet->left_out));
	amount_add(out, sheet->left_out_exclusive, unit_of(sheet));
	buffer_add(out, SPAN(" ("));
	amount_add_percent(out, sheet->left_out_exclusive, sheet->summary->whole[sheet->measure]);
	buffer_add(out, SPAN("); -n 0 shows all\n"));
}

static int render_text(const struct sheet *sheets, size_t count, struct buffer *out,
		       struct diag *diag)
{
	bool has_estimate = false;
	int rc = 0;

	for (const struct sheet *sheet = sheets; rc == 0 && sheet < sheets + count; sheet++) {
		struct layout layout;

		buffer_add_repeated(out, '\n', sheet > sheets);
		add_title(sheet, out);
		start_table(&layout, sheet);
		for (size_t i = 0; rc == 0 && i < sheet->lines.len; i++)
			rc = add_line(&layout, sheet, &sheet->lines.at[i], diag);
		has_estimate |= layout.has_estimate;
		finish_table(&layout, out);
		if (sheet->left_out > 0)
			add_left_out(sheet, out);
	}
	if (has_estimate)
		buffer_add(out, SPAN("~ estimated from scopes that log only every n-th call\n"));
	return rc;
}

int render_tables(const struct sheet *sheets, size_t count, struct buffer *out, struct diag *diag)
{
	bool streams = output_is_stdout(sheets[0].request->output);
	struct layout layout;
	int rc = 0;

	if (sheets[0].request->format == TABLE_TEXT)
		return render_text(sheets, count, out, diag);
	start_table(&layout, &sheets[0]);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; rc == 0 && j < sheets[i].lines.len; j++) {
			rc = add_line(&layout, &sheets[i], &sheets[i].lines.at[j], diag);
			table_move_rows(&layout.table, out);
			if (rc == 0 && streams)
				rc = output_flush_some(out, diag);
		}
	finish_table(&layout, out);
	return rc;
}
