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
	u32_vec stack, nodes; /* from the root's child to the current node; the first has frames */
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

	return r->changes.least_weight > 0 &&
	       magnitude_of(graph_node_total(g, g->default_column, node)) <
		       r->changes.least_weight &&
	       r->frames[graph_node_frame(g, node)] != r->pruned_frame;
}

/* Replaces the frames that are not above `first` by those of the nodes from it to `last`. */
static int move_stack(struct replay *r, uint32_t first, uint32_t last, size_t *shared,
		      struct diag *diag)
{
	/* Copies, which the stores below cannot alias. */
	const struct packed node_frames = r->graph->node_frames;
	const uint32_t last_frame = r->graph->frame_count - 1, *ids = r->frames;
	uint32_t parent = graph_node_parent(r->graph, first), *frames, *nodes;
	size_t depth = r->stack.len;

	if (vec_reserve(&r->stack, last - first + 1, diag) < 0 ||
	    vec_reserve(&r->nodes, last - first + 1, diag) < 0)
		return -1;
	frames = r->stack.at;
	nodes = r->nodes.at;
	while (depth > 0 && nodes[depth - 1] > parent)
		depth--;
	*shared = depth;
	for (uint32_t node = first; node <= last; node++, depth++) {
		frames[depth] = ids[packed_get_up_to(&node_frames, node, last_frame)];
		nodes[depth] = node;
	}
	r->stack.len = r->nodes.len = depth;
	return 0;
}

/* The first of the nodes that is too light, or else the last. */
static uint32_t find_cut(const struct replay *r, uint32_t first, uint32_t last)
{
	if (r->changes.least_weight == 0)
		return last;
	while (first < last && !is_too_light(r, first))
		first++;
	return first;
}

/* Every leaf has a stack, so the nodes from one stack to the next lie one below the other. */
static int replay_stacks(struct replay *r, struct diag *diag)
{
	const struct graph *g = r->graph;
	uint32_t stack = graph_stacks_before(g, 1), end;

	if (stack > 0 && replay_sample(r, 0, 0, stack, diag) < 0)
		return -1;
	for (uint32_t node = 1; node < g->node_count && stack < g->stack_count; stack = end) {
		uint32_t last = find_cut(r, node, graph_next_stack(g, node));
		size_t shared;

		if (move_stack(r, node, last, &shared, diag) < 0)
			return -1;
		node = last + 1;
		end = stack + 1;
		if (is_too_light(r, last)) {
			node = graph_node_end(g, last);
			end = MAX(graph_stacks_before(g, node), stack);
			vec_last(&r->stack) = r->pruned_frame;
			r->pruned += end - stack;
		}
		if (replay_sample(r, shared, stack, end, diag) < 0)
			return -1;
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
	vec_free(&r.nodes);
	free(r.strings);
	return rc;
}
