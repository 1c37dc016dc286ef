#include "graph/graph.h"

struct span graph_string(const struct graph *g, uint32_t id)
{
	uint64_t end = MIN(packed_get(&g->string_starts, id + 1), g->text.len);
	uint64_t start = MIN(packed_get(&g->string_starts, id), end);

	return span_from(span_head(g->text, end), start);
}

uint32_t graph_find_string(const struct graph *g, struct span text)
{
	for (uint32_t low = 0, high = g->string_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		int order = span_compare(graph_string(g, middle), text);

		if (order == 0)
			return middle;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NO_ID;
}

static uint32_t string_field(const struct graph *g, const struct packed *field, uint32_t id)
{
	return packed_get_up_to(field, id, g->string_count - 1);
}

struct module graph_module(const struct graph *g, uint32_t id)
{
	return (struct module){
		.path = string_field(g, &g->module_fields[0], id),
		.build_id = string_field(g, &g->module_fields[1], id),
		.kind = packed_get_up_to(&g->module_fields[2], id, MODULE_KINDS - 1),
	};
}

struct function graph_function(const struct graph *g, uint32_t id)
{
	return (struct function){
		.name = graph_function_name(g, id),
		.linkage = string_field(g, &g->function_fields[1], id),
		.file = string_field(g, &g->function_fields[2], id),
		.first_line = (uint32_t)packed_get(&g->function_fields[3], id),
		.module = packed_get_up_to(&g->function_fields[4], id, g->module_count - 1),
	};
}

struct frame graph_frame(const struct graph *g, uint32_t id)
{
	return (struct frame){
		.function = graph_frame_function(g, id),
		.line = (uint32_t)packed_get(&g->frame_fields[1], id),
		.column = (uint32_t)packed_get(&g->frame_fields[2], id),
		.discriminator = (uint32_t)packed_get(&g->frame_fields[3], id),
		.flags = (uint32_t)packed_get(&g->frame_fields[4], id),
	};
}

static bool column_is_named(const struct graph_column *column, struct span name)
{
	size_t len = column->type.len;

	return span_starts(name, column->type) &&
	       (name.len == len ||
		(name.ptr[len] == '/' && span_equal(span_from(name, len + 1), column->unit)));
}

static uint32_t column_named(const struct graph *g, struct span name)
{
	for (uint32_t i = 0; i < g->column_count; i++)
		if (column_is_named(&g->columns[i], name))
			return i;
	return NO_ID;
}

int graph_find_column(const struct graph *g, const char *name, uint32_t *column, struct diag *diag)
{
	struct buffer list = { 0 };
	uint64_t index;

	*column = name ? column_named(g, span_of(name)) : g->default_column;
	if (name && *column == NO_ID && span_to_u64(span_of(name), &index) &&
	    index < g->column_count)
		*column = (uint32_t)index;
	if (*column != NO_ID)
		return 0;
	for (uint32_t i = 0; i < g->column_count; i++)
		buffer_printf(&list, "%s%.*s/%.*s", i > 0 ? ", " : "",
			      SPAN_SHOWN(g->columns[i].type), SPAN_SHOWN(g->columns[i].unit));
	diag_file(diag, g->name, "no column '%s'; there are %s", name, buffer_text(&list));
	buffer_free(&list);
	return -1;
}

uint32_t graph_column_of(const struct graph *g, struct span type, struct span unit)
{
	for (uint32_t i = 0; i < g->column_count; i++)
		if (span_equal(g->columns[i].type, type) && span_equal(g->columns[i].unit, unit))
			return i;
	return NO_ID;
}

uint32_t graph_count_column(const struct graph *g)
{
	return graph_column_of(g, SPAN("samples"), SPAN("count"));
}

double graph_sample_weight(const struct graph *g, uint32_t column)
{
	uint32_t counts = graph_count_column(g);
	int64_t samples = counts == NO_ID ? g->stack_count : g->columns[counts].magnitude;

	return MAX((double)g->columns[column].magnitude / (double)MAX(samples, 1), 1.0);
}

int graph_check_unchanged(const struct graph *g, struct diag *diag)
{
	return input_check_mapping(&g->input, diag);
}
