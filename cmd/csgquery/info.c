#include "verbs.h"

#include <time.h>

#include "cells.h"

static void add_number(struct table *t, const char *key, int64_t value, const char *unit)
{
	table_add_text(t, span_of(key));
	table_add_amount(t, value, span_of(unit));
	table_add_text(t, SPAN(""));
}

/* Its detail is "TYPE/UNIT". */
static void add_typed(struct table *t, const char *key, int64_t value, struct span type,
		      struct span unit)
{
	struct buffer name = { 0 };

	buffer_add(&name, type);
	buffer_add_char(&name, '/');
	buffer_add(&name, unit);
	table_add_text(t, span_of(key));
	table_add_amount(t, value, unit);
	table_take_text(t, &name);
}

static void add_start(struct table *t, int64_t start_ns)
{
	time_t seconds = start_ns / 1000000000;
	char text[64];
	struct tm utc;

	if (start_ns == 0 || !gmtime_r(&seconds, &utc))
		return;
	table_add_text(t, SPAN("start"));
	table_add_text(t, (struct span){ text, strftime(text, sizeof text, "%FT%TZ", &utc) });
	table_add_text(t, SPAN(""));
}

static void add_recording(struct table *t, const struct graph *g)
{
	uint32_t counts = graph_count_column(g);

	for (uint32_t i = 0; i < g->column_count; i++)
		add_typed(t, i == g->default_column ? "default_column" : "column",
			  g->columns[i].magnitude, g->columns[i].type, g->columns[i].unit);
	if (counts != NO_ID)
		add_number(t, "samples", g->columns[counts].magnitude, "");
	add_number(t, "cut_short", (int64_t)g->cut_short, "");
	add_number(t, "lost", (int64_t)g->lost, "");
	if (g->pruned > 0)
		add_number(t, "pruned", (int64_t)g->pruned, "");
	if (g->period != 0)
		add_typed(t, "period", g->period, graph_string(g, g->period_type.type),
			  graph_string(g, g->period_type.unit));
	add_start(t, g->start_ns);
	if (g->duration_ns != 0)
		add_number(t, "duration", g->duration_ns, "nanoseconds");
}

static int run(struct request *r, struct diag *diag)
{
	static const struct table_column columns[] = {
		{ .name = "key", .left_aligned = true },
		{ .name = "value", .left_aligned = true },
		{ .name = "detail", .left_aligned = true },
	};
	struct table t = { .format = r->format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) };
	const struct graph *g = &r->graph;

	(void)diag;
	add_recording(&t, g);
	add_number(&t, "functions", g->function_count, "");
	add_number(&t, "frames", g->frame_count, "");
	add_number(&t, "nodes", g->node_count - 1, "");
	add_number(&t, "stacks", g->stack_count, "");
	add_number(&t, "size", (int64_t)g->size, "bytes");
	for (uint32_t id = 0; id < g->module_count; id++) {
		struct module module = graph_module(g, id);

		if (module.path == 0 && module.build_id == 0)
			continue;
		table_add_text(&t, SPAN("module"));
		table_add_text(&t, graph_string(g, module.build_id));
		table_add_text(&t, graph_string(g, module.path));
	}
	table_finish(&t, &r->out);
	return 0;
}

const struct verb info_verb = {
	.name = "info",
	.operands = "GRAPH",
	.summary = "what the graph holds",
	.help = "List the graph's columns, recording, sizes and modules.\n\n",
	.shared = TAKES_FORMAT,
	.run = run,
};
