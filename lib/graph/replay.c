#include "graph/replay.h"

struct replay {
	const struct graph *graph;
	struct sink *sink;
	struct replay_changes changes;
	uint32_t pruned_frame;
	uint64_t pruned;
	bool overflowed;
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

/* Halves round away from 0, so that a negated input cancels the input. */
static int64_t scaled(struct replay *r, int64_t value)
{
	struct ratio by = r->changes.scale;

	if (by.denominator == 0)
		return value;
	__extension__ __int128 product = (__int128)value * by.numerator,
			       size = ((product < 0 ? -product : product) + by.denominator / 2) /
				      by.denominator;

	r->overflowed |= size > INT64_MAX;
	return r->overflowed ? 0 : (int64_t)(product < 0 ? -size : size);
}

static uint64_t scaled_count(struct replay *r, uint64_t count)
{
	return magnitude_of(scaled(r, (int64_t)count));
}

static int check_scaling(const struct replay *r, struct diag *diag)
{
	return r->overflowed ? diag_set(diag, "the scaled values do not fit in 64 bits") : 0;
}

/* One sample, with the current stack and the values of the graph's stacks first to end - 1. */
static int replay_sample(struct replay *r, size_t shared, uint32_t first, uint32_t end,
			 struct diag *diag)
{
	const struct graph *g = r->graph;
	struct sample sample = { .frames = r->stack.at,
				 .depth = r->stack.len,
				 .shared = shared,
				 .values = r->values,
				 .value_count = g->column_count };

	for (uint32_t i = 0; i < g->column_count; i++) {
		const struct graph_column *column = &g->columns[i];
		int64_t *value = &r->values[i].value;

		*value = graph_stacks_weight(column, first, end);
		r->columns[i].cancelled -= magnitude_of(*value);
		if (r->changes.scale.denominator != 0)
			r->overflowed |= __builtin_sub_overflow(
				scaled(r, graph_stacks_weight(column, 0, end)),
				scaled(r, graph_stacks_weight(column, 0, first)), value);
	}
	return check_scaling(r, diag) < 0 ? -1 : r->sink->add_sample(r->sink, &sample, diag);
}

static bool is_too_light(const struct replay *r, uint32_t node)
{
	const struct graph *g = r->graph;

	return r->changes.least_weight > 0 && node > 0 &&
	       magnitude_of(graph_node_total(g, g->default_column, node)) <
		       r->changes.least_weight &&
	       r->frames[graph_node_frame(g, node)] != r->pruned_frame;
}

static int replay_stacks(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;
	size_t shared = 0;

	for (uint32_t node = 0, next, stack = 0; node < g->node_count && stack < g->stack_count;
	     node = next) {
		bool prunes = is_too_light(r, node);
		uint32_t end = stack + graph_node_has_stack(g, node);

		next = prunes ? graph_node_end(g, node) : node + 1;
		while (r->ends.len > 0 && vec_last(&r->ends) <= node)
			r->stack.len = --r->ends.len;
		shared = MIN(shared, r->stack.len);
		if (node > 0 &&
		    (vec_push(&r->stack, r->frames[graph_node_frame(g, node)], diag) < 0 ||
		     vec_push(&r->ends, graph_node_end(g, node), diag) < 0))
			return -1;
		if (prunes) {
			vec_last(&r->stack) = r->pruned_frame;
			end = MAX(graph_stacks_before(g, next), stack);
			r->pruned += end - stack;
		}
		if (end == stack)
			continue;
		if (replay_sample(r, shared, stack, end, diag) < 0)
			return -1;
		stack = end;
		shared = r->stack.len;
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
		.cut_short = scaled_count(r, g->cut_short),
		.lost = scaled_count(r, g->lost),
		.pruned = g->pruned + r->pruned,
	};

	for (uint32_t i = 0; i < g->column_count; i++)
		r->columns[i].cancelled = scaled_count(r, r->columns[i].cancelled);
	return check_scaling(r, diag) < 0 ? -1 : r->sink->end_input(r->sink, &recording, diag);
}

int graph_replay(const struct graph *g, struct sink *sink, struct diag *diag)
{
	return graph_replay_changed(g, &(struct replay_changes){ 0 }, sink, diag);
}

int graph_replay_changed(const struct graph *g, const struct replay_changes *changes,
			 struct sink *sink, struct diag *diag)
{
	struct replay r = { .graph = g, .sink = sink, .changes = *changes };
	int rc = -1;

	if (changes->least_weight > 0 &&
	    profile_add_named_frame(sink->profile, GRAPH_PRUNED_NAME, &r.pruned_frame, diag) < 0)
		return -1;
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
