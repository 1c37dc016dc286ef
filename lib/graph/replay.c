#include "graph/replay.h"

struct replay {
	const struct graph *graph;
	struct sink *sink;
	/* The sink's ids, by the graph's. */
	uint32_t *strings, *modules, *functions, *frames;
	struct sample_value values[RECORDING_MAX_COLUMNS];
	struct recording_column columns[RECORDING_MAX_COLUMNS];
	u32_vec stack, ends; /* of the nodes from the root's child to the current one */
};

static int import_strings_and_modules(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;

	for (uint32_t id = 0; id < g->string_count; id++)
		if (profile_add_string(r->sink->profile, graph_string(g, id), &r->strings[id],
				       diag) < 0)
			return -1;
	for (uint32_t id = 0; id < g->module_count; id++) {
		struct module module = graph_module(g, id);

		module.path = r->strings[module.path];
		module.build_id = r->strings[module.build_id];
		if (profile_add_module(r->sink->profile, module, &r->modules[id], diag) < 0)
			return -1;
	}
	return 0;
}

static int import_functions_and_frames(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;

	for (uint32_t id = 0; id < g->function_count; id++) {
		struct function function = graph_function(g, id);

		function.name = r->strings[function.name];
		function.linkage = r->strings[function.linkage];
		function.file = r->strings[function.file];
		function.module = r->modules[function.module];
		if (profile_add_function(r->sink->profile, function, &r->functions[id], diag) < 0)
			return -1;
	}
	for (uint32_t id = 0; id < g->frame_count; id++) {
		struct frame frame = graph_frame(g, id);

		frame.function = r->functions[frame.function];
		if (profile_add_frame(r->sink->profile, frame, &r->frames[id], diag) < 0)
			return -1;
	}
	return 0;
}

static int import_columns(struct replay *r, struct diag *diag)
{
	for (uint32_t i = 0; i < r->graph->column_count; i++) {
		const struct graph_column *column = &r->graph->columns[i];

		if (profile_add_column(r->sink->profile, column->type, column->unit,
				       &r->values[i].column, diag) < 0)
			return -1;
		r->columns[i] = (struct recording_column){ r->values[i].column, column->is_default,
							   (uint64_t)column->magnitude };
	}
	return 0;
}

static int replay_stacks(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;
	struct sample sample = { .values = r->values, .value_count = g->column_count };

	for (uint32_t node = 0, stack = 0; node < g->node_count && stack < g->stack_count; node++) {
		while (r->ends.len > 0 && vec_last(&r->ends) <= node)
			r->stack.len = --r->ends.len;
		sample.shared = MIN(sample.shared, r->stack.len);
		if (node > 0 &&
		    (vec_push(&r->stack, r->frames[graph_node_frame(g, node)], diag) < 0 ||
		     vec_push(&r->ends, graph_node_end(g, node), diag) < 0))
			return -1;
		if (!graph_node_has_stack(g, node))
			continue;
		for (uint32_t i = 0; i < g->column_count; i++) {
			r->values[i].value = graph_stacks_weight(&g->columns[i], stack, stack + 1);
			r->columns[i].cancelled -= magnitude_of(r->values[i].value);
		}
		stack++;
		sample.frames = r->stack.at;
		sample.depth = r->stack.len;
		if (r->sink->add_sample(r->sink, &sample, diag) < 0)
			return -1;
		sample.shared = sample.depth;
	}
	return 0;
}

static int replay_facts(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;
	struct recording recording = {
		.name = g->name,
		.columns = r->columns,
		.column_count = g->column_count,
		.start_ns = g->start_ns,
		.duration_ns = g->duration_ns,
		.period_type = { r->strings[g->period_type.type], r->strings[g->period_type.unit] },
		.period = g->period,
		.cut_short = g->cut_short,
		.lost = g->lost,
	};

	return r->sink->end_input(r->sink, &recording, diag);
}

int graph_replay(const struct graph *g, struct sink *sink, struct diag *diag)
{
	struct replay r = { .graph = g, .sink = sink };
	int rc = -1;

	r.strings = calloc((size_t)g->string_count + g->module_count + g->function_count +
				   g->frame_count,
			   sizeof *r.strings);
	if (!r.strings)
		return diag_no_memory(diag);
	r.modules = r.strings + g->string_count;
	r.functions = r.modules + g->module_count;
	r.frames = r.functions + g->function_count;
	if (import_strings_and_modules(&r, diag) == 0 &&
	    import_functions_and_frames(&r, diag) == 0 && import_columns(&r, diag) == 0 &&
	    replay_stacks(&r, diag) == 0)
		rc = replay_facts(&r, diag);
	vec_free(&r.stack);
	vec_free(&r.ends);
	free(r.strings);
	return rc;
}
