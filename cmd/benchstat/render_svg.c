/* A plot of the changes: a panel for each compared column, with a dot and a bar for each row. */
#include <math.h>

#include "base/real.h"
#include "base/utf8.h"
#include "cells.h"
#include "io/escape.h"

/* In pixels. The names' column comes before the axis, and the figures' after it. */
enum { LINE = 20, EDGE = 16, CHARACTER = 8, AXIS = 440, FIGURES = 400 };
enum { MOST_NAME = 60, ABOUT_TICKS = 6 };

static const char style[] =
	"<style>text{font:13px monospace;fill:#222;white-space:pre}.name{text-anchor:end}"
	".head{font-weight:bold}.tick{text-anchor:middle}.tick,.note{font-size:11px;fill:#555}"
	".rule{stroke:#ddd}.zero{stroke:#555}.same{color:#777}.better{color:#0072b2}"
	".worse{color:#d55e00}.changed{color:#222}g path,circle{stroke:currentColor;stroke-width:2}"
	"circle{fill:currentColor}.same circle{fill:#fff}.open{stroke-dasharray:3}</style>\n"
	"<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

struct plot {
	struct view view;
	struct buffer body, text; /* the text is that of the next element */
	size_t left, y;		  /* of the axis, and of the middle of the current line */
	size_t most_name;	  /* in characters */
	double low, high;	  /* the percentages at the ends of the axis */
};

/* Writes the pending text, cut to `most` characters. The whole is then its tooltip. */
static void put_text(struct plot *plot, const char *kind, double x, size_t most)
{
	struct span text = buffer_span(&plot->text), rest = text;
	struct buffer *body = &plot->body;

	if (utf8_count(text) <= most)
		rest.len = 0;
	for (size_t i = 1; i < most && rest.len > 0; i++)
		utf8_next(&rest);
	buffer_printf(body, "<text class=\"%s\" x=\"%.0f\" y=\"%zu\">", kind, x, plot->y + 4);
	escape_xml(body, span_head(text, text.len - rest.len));
	if (rest.len > 0) {
		buffer_add(body, SPAN("…<title>"));
		escape_xml(body, text);
		buffer_add(body, SPAN("</title>"));
	}
	buffer_add(body, SPAN("</text>\n"));
	plot->text.len = 0;
}

static void put_line(struct plot *plot, const char *kind)
{
	put_text(plot, kind, EDGE, (plot->left + AXIS + FIGURES) / CHARACTER - 4);
	plot->y += LINE;
}

static double x_of(const struct plot *plot, double percent)
{
	double share = (percent - plot->low) / (plot->high - plot->low);

	return (double)plot->left + (double)AXIS * fmin(fmax(share, 0), 1);
}

static double percent_of(double ratio)
{
	return (ratio - 1) * 100;
}

static void make_room_for(struct plot *plot, struct estimate ratio)
{
	const double values[] = { ratio.centre, ratio.low, ratio.high };

	for (size_t i = 0; i < COUNT_OF(values); i++) {
		/* What lies farther out is drawn at the end of the axis. */
		if (fabs(values[i]) < 1e6) {
			plot->low = fmin(plot->low, percent_of(values[i]));
			plot->high = fmax(plot->high, percent_of(values[i]));
		}
	}
}

/* Chooses round ends that take in zero and the column's changes, and rules so many lines. */
static void put_axis(struct plot *plot, size_t column, size_t lines)
{
	double rough, step;
	long first, last;

	plot->low = -0.1;
	plot->high = 0.1;
	make_room_for(plot, plot->view.table->columns[column].geomean_ratio);
	for (size_t r = 0; r < plot->view.rows.len; r++)
		make_room_for(plot, plot->view.rows.at[r].row->cells[column].ratio);
	rough = (plot->high - plot->low) / (double)ABOUT_TICKS;
	step = pow(10, floor(log10(rough)));
	step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : 2;
	first = lround(floor(plot->low / step));
	last = lround(ceil(plot->high / step));
	plot->low = (double)first * step;
	plot->high = (double)last * step;
	for (long tick = first; tick <= last; tick++) {
		double percent = (double)tick * step;

		buffer_printf(&plot->text, "%s%g%%", tick > 0 ? "+" : "", percent);
		put_text(plot, "tick", x_of(plot, percent), MOST_NAME);
		buffer_printf(&plot->body, "<path class=\"%s\" d=\"M%.1f %zuv%zu\"/>\n",
			      tick == 0 ? "zero" : "rule", x_of(plot, percent), plot->y + LINE / 2,
			      lines * LINE);
	}
	plot->y += LINE;
}

/* Ends a line whose change is the pending text. */
static void put_change(struct plot *plot, struct span name, struct estimate ratio,
		       enum verdict verdict, const struct notes *notes)
{
	buffer_add_char(&plot->text, ' ');
	cell_add_interval(&plot->text, &plot->view, ratio);
	if (verdict != VERDICT_SAME)
		buffer_printf(&plot->text, " %s", verdict_name(verdict));
	buffer_add_repeated(&plot->text, ' ', notes->count > 0);
	cell_add_marks(&plot->text, &plot->view, notes);
	put_text(plot, "change", (double)(plot->left + AXIS + EDGE), FIGURES / CHARACTER - 3);
	buffer_add(&plot->text, name);
	put_text(plot, "name", (double)(plot->left - EDGE), plot->most_name);
	buffer_printf(&plot->body, "<g class=\"%s\">", verdict_name(verdict));
	if (!isnan(ratio.low) && !isnan(ratio.high))
		buffer_printf(&plot->body, "<path%s d=\"M%.1f %zuH%.1f\"/>",
			      isinf(ratio.low) || isinf(ratio.high) ? " class=\"open\"" : "",
			      x_of(plot, percent_of(ratio.low)), plot->y,
			      x_of(plot, percent_of(ratio.high)));
	if (!isnan(ratio.centre))
		buffer_printf(&plot->body, "<circle cx=\"%.1f\" cy=\"%zu\" r=\"3.5\"/>",
			      x_of(plot, percent_of(ratio.centre)), plot->y);
	buffer_add(&plot->body, SPAN("</g>\n"));
	plot->y += LINE;
}

static void put_heading(struct plot *plot, size_t column)
{
	const struct view *view = &plot->view;

	buffer_add(&plot->text, view->table->unit);
	buffer_add(&plot->text, SPAN(": "));
	cell_add_column_name(&plot->text, view, column);
	buffer_add(&plot->text, SPAN(" vs "));
	cell_add_column_name(&plot->text, view, 0);
	put_line(plot, "head");
	for (size_t f = 0; f < view->report->table_field_count; f++)
		buffer_printf(&plot->text, "%.*s: %.*s  ",
			      SPAN_SHOWN(view->report->table_fields[f]),
			      SPAN_SHOWN(view->table->key[f]));
	if (plot->text.len > 0)
		put_line(plot, "note");
}

static void put_panel(struct plot *plot, size_t column)
{
	const struct report_table *table = plot->view.table;
	struct estimate mean = table->columns[column].geomean_ratio;

	put_heading(plot, column);
	put_axis(plot, column, plot->view.rows.len + (table->row_count > 1));
	for (size_t r = 0; r < plot->view.rows.len; r++) {
		const struct report_row *row = plot->view.rows.at[r].row;
		const struct report_cell *cell = &row->cells[column];

		if (cell->compared)
			cell_add_delta(&plot->text, row, column);
		else
			buffer_add(&plot->text,
				   cell->count ? SPAN("no baseline") : SPAN("missing"));
		put_change(plot, row->label, cell->ratio, verdict_of_cell(table, row, column),
			   &cell->comparison_notes);
	}
	if (table->row_count > 1) {
		bool is_clear = mean.low > 1 || mean.high < 1;

		cell_add_change(&plot->text, mean.centre);
		put_change(plot, SPAN("geomean"), mean,
			   is_clear ? verdict_of_ratio(table, mean.centre) : VERDICT_SAME,
			   &table->columns[column].notes);
	}
	for (uint32_t i = 0; i < strtab_count(&plot->view.footnotes); i++) {
		cell_add_mark(&plot->text, &plot->view, i);
		buffer_printf(&plot->text, " %s", strtab_get(&plot->view.footnotes, i).ptr);
		put_line(plot, "note");
	}
	strtab_free(&plot->view.footnotes);
	plot->y += LINE;
}

static size_t longest_name(const struct report *report)
{
	size_t longest = strlen("geomean");

	for (size_t t = 0; t < report->table_count; t++)
		for (size_t r = 0; r < report->tables[t].row_count; r++)
			longest = MAX(longest, utf8_count(report->tables[t].rows[r].label));
	return longest;
}

int render_svg(const struct report *report, const struct render_options *options,
	       struct buffer *out, struct buffer *warnings, struct diag *diag)
{
	struct plot plot = { .view = { .report = report, .options = options, .diag = diag },
			     .y = LINE,
			     .most_name = MIN(longest_name(report), MOST_NAME) };
	size_t start = out->len, width;
	int status;

	(void)warnings;
	plot.left = EDGE + plot.most_name * CHARACTER + EDGE;
	width = plot.left + AXIS + FIGURES;
	while ((status = view_next(&plot.view)) > 0)
		for (size_t c = 1; c < plot.view.table->column_count; c++)
			put_panel(&plot, c);
	if (status == 0 && plot.y == LINE)
		status = diag_set(diag, "no changes to plot: give two inputs, or a key for -col");
	buffer_printf(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
		      "viewBox=\"0 0 %zu %zu\">\n%s",
		      width, plot.y - LINE, width, plot.y - LINE, style);
	buffer_add(out, buffer_span(&plot.body));
	buffer_add(out, SPAN("</svg>\n"));
	cell_keep_ascii(out, &plot.view, start, ASCII_ENTITY);
	out->failed |= plot.body.failed || plot.text.failed;
	buffer_free(&plot.body);
	buffer_free(&plot.text);
	return view_finish(&plot.view, status, out);
}
