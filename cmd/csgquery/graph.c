#include "verbs.h"

#include <math.h>

#include "base/utf8.h"
#include "cells.h"
#include "graph/outline.h"
#include "graph/query.h"
#include "io/amount.h"

enum { TAGS_SHOWN = 3, NAME_SHOWN = 160, WRAP_FROM = 14, WRAP_AT = 40 };

/* Lighter arrows are left out, as a part of the heaviest function. */
#define LEAST_ARROW 0.02

static bool as_table;
static enum table_format table_format;

struct drawing {
	struct buffer *out;
	const struct graph *graph;
	const struct graph_column *column;
	const struct outline *outline;
	double heaviest;
	bool trimmed;
};

/* Inside a quoted label Graphviz reads backslash escapes and HTML entities, and wants UTF-8. */
static void add_label_text(struct buffer *out, struct span text)
{
	for (size_t shown = 0, width = 0; text.len > 0; shown++) {
		struct span before = text;
		uint32_t c = utf8_next(&text);

		if (shown == NAME_SHOWN) {
			buffer_add(out, SPAN("..."));
			break;
		}
		buffer_add_repeated(out, '\\', c == '"' || c == '\\');
		if (c < ' ' || c == 0x7f || (c >= UTF8_REPLACEMENT && c <= 0xffff))
			buffer_add(out, SPAN("\xef\xbf\xbd"));
		else
			buffer_add(out, c == '&' ? SPAN("&amp;")
						 : span_head(before, before.len - text.len));
		width++;
		if (text.len > 3 &&
		    (width >= WRAP_AT || (width >= WRAP_FROM && (c == '.' || c == ' ')))) {
			buffer_add(out, SPAN("\\n"));
			width = 0;
		}
	}
}

static void add_weight(const struct drawing *d, const char *prefix, int64_t weight)
{
	buffer_add(d->out, span_of(prefix));
	amount_add(d->out, weight, d->column->unit);
	buffer_add(d->out, SPAN(" ("));
	amount_add_percent(d->out, weight, d->column->magnitude);
	buffer_add_char(d->out, ')');
}

static double heat_of(const struct drawing *d, int64_t weight)
{
	return fmin((double)magnitude_of(weight) / d->heaviest, 1);
}

static void draw_function(const struct drawing *d, size_t index)
{
	const struct outline_function *f = &d->outline->functions.at[index];

	buffer_printf(d->out, "\tn%zu [label=\"", index);
	add_label_text(d->out, graph_string(d->graph, f->name));
	add_weight(d, "\\ntotal ", f->total);
	if (f->self != 0)
		add_weight(d, "\\nself ", f->self);
	buffer_printf(d->out, "\", fillcolor=\"0.06 %.2f 1\"%s];\n",
		      0.03 + 0.7 * sqrt(heat_of(d, f->self)), f->in_focus ? ", penwidth=3" : "");
}

static void draw_arrow(const struct drawing *d, const struct outline_edge *edges, size_t count)
{
	size_t shown = d->trimmed && count > TAGS_SHOWN + 1 ? TAGS_SHOWN : count;

	buffer_printf(d->out, "\tn%" PRIu32 " -> n%" PRIu32 " [label=\"", edges->caller,
		      edges->callee);
	for (size_t i = 0; i < shown; i++) {
		buffer_add_char(d->out, ' ');
		if (edges[i].caller_line != 0 || edges[i].callee_line != 0)
			buffer_printf(d->out, "<%" PRIu32 ", %" PRIu32 "> ", edges[i].caller_line,
				      edges[i].callee_line);
		amount_add(d->out, edges[i].weight, d->column->unit);
		buffer_add(d->out, SPAN("\\l"));
	}
	if (shown < count) {
		buffer_printf(d->out, " all %zu: ", count);
		amount_add(d->out, edges->arrow_weight, d->column->unit);
		buffer_add(d->out, SPAN("\\l"));
	}
	buffer_printf(d->out, "\", penwidth=%.1f%s];\n", 1 + 4 * heat_of(d, edges->arrow_weight),
		      edges->skips ? ", style=dashed" : "");
}

/* A function keeps its heaviest arrow from another, however light, so that it is not adrift. */
static int draw_arrows(const struct drawing *d, struct diag *diag)
{
	const struct outline_edge *edges = d->outline->edges.at;
	VEC(bool) reached = { 0 };

	if (vec_resize(&reached, d->outline->functions.len, diag) < 0)
		return -1;
	for (size_t first = 0, end = 0; first < d->outline->edges.len; first = end) {
		const struct outline_edge *edge = &edges[first];

		while (end < d->outline->edges.len && outline_same_arrow(edge, &edges[end]))
			end++;
		if (!d->trimmed || !reached.at[edge->callee] ||
		    heat_of(d, edge->arrow_weight) >= LEAST_ARROW)
			draw_arrow(d, edge, end - first);
		reached.at[edge->callee] |= edge->caller != edge->callee;
	}
	vec_free(&reached);
	return 0;
}

static int draw(struct request *r, const struct outline *outline, struct diag *diag)
{
	struct drawing d = { &r->out, &r->graph, &r->graph.columns[r->column],
			     outline, 1,	 r->limit != 0 };
	int rc;

	for (size_t i = 0; i < outline->functions.len; i++)
		d.heaviest = fmax(d.heaviest, (double)magnitude_of(outline->functions.at[i].total));
	buffer_add(d.out, SPAN("digraph calls {\n\tgraph [fontname=Helvetica, labelloc=t, "
			       "ranksep=0.3, label=\""));
	add_label_text(d.out, d.column->type);
	buffer_add(d.out, SPAN(": "));
	amount_add(d.out, d.column->magnitude, d.column->unit);
	buffer_add(
		d.out,
		SPAN(" in all\\ntags are <caller line, callee line>; dashed arrows skip functions\"];\n"
		     "\tnode [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=12];\n"
		     "\tedge [color=gray40, fontname=Helvetica, fontsize=10];\n"));
	for (size_t i = 0; i < outline->functions.len; i++)
		draw_function(&d, i);
	rc = draw_arrows(&d, diag);
	buffer_add(d.out, SPAN("}\n"));
	return rc;
}

static void list_edges(struct request *r, const struct outline *outline)
{
	static const struct table_column columns[] = {
		{ .name = "weight" },
		{ .name = "share", .not_in_tsv = true },
		{ .name = "caller_line" },
		{ .name = "callee_line" },
		{ .name = "kind", .left_aligned = true },
		{ .name = "caller", .left_aligned = true },
		{ .name = "callee", .left_aligned = true },
	};
	const struct graph_column *column = &r->graph.columns[r->column];
	struct table t = { .format = table_format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) };

	for (size_t i = 0; i < outline->edges.len; i++) {
		const struct outline_edge *edge = &outline->edges.at[i];

		table_add_weight(&t, column, edge->weight);
		table_add_integer(&t, edge->caller_line);
		table_add_integer(&t, edge->callee_line);
		table_add_text(&t, edge->skips ? SPAN("skip") : SPAN("call"));
		table_add_text(&t,
			       graph_string(&r->graph, outline->functions.at[edge->caller].name));
		table_add_text(&t,
			       graph_string(&r->graph, outline->functions.at[edge->callee].name));
	}
	table_finish(&t, &r->out);
}

static int run(struct request *r, struct diag *diag)
{
	struct path_nodes focus = { 0 };
	struct outline outline = { 0 };
	struct places places;
	int status = places_init(&places, &r->graph, diag);

	if (status == 0 && r->arg_count > 0)
		status = query_known_nodes(&r->graph, span_of(r->args[0]), r->exact, &focus, diag);
	if (status >= 0)
		status = outline_build(&places, r->column, r->arg_count > 0 ? &focus.last : NULL,
				       r->limit, &outline, diag);
	if (status == 0 && as_table)
		list_edges(r, &outline);
	else if (status == 0)
		status = draw(r, &outline, diag);
	if (status == 0 && r->arg_count > 0 && outline.functions.len == 0) {
		cli_note("no sample contains '%s'", r->args[0]);
		status = STATUS_NO;
	}
	outline_free(&outline);
	vec_free(&focus.last);
	places_free(&places);
	return status;
}

static void set_option(int option, const char *argument)
{
	static const char *const formats[] = {
		[TABLE_TEXT] = "text", [TABLE_TSV] = "tsv", [TABLE_JSON] = "json", "dot", NULL
	};
	int choice = cli_choice("--format", argument, formats);

	(void)option;
	as_table = choice <= TABLE_JSON;
	if (as_table)
		table_format = (enum table_format)choice;
}

const struct verb graph_verb = {
	.name = "graph",
	.operands = "GRAPH [PATH]",
	.summary = "a call graph for Graphviz",
	.help = "Write the heaviest functions for Graphviz, with edges tagged <caller line, callee\n"
		"line>. With a PATH, only samples that contain it count. -n counts functions.\n\n"
		"  --format FORMAT     dot (default), or the edges as text, tsv or json\n",
	.shared = TAKES_COLUMN | TAKES_LIMIT | TAKES_EXACT,
	.default_limit = 24,
	.most_args = 1,
	.options =
		(const struct option[]){ { "format", required_argument, NULL, OPTION_OWN }, { 0 } },
	.set_option = set_option,
	.run = run,
};
