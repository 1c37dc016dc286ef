#include "advice/evidence.h"

#define HOW_TO_RECORD "csgrecord"

/* Build ids decide. Where a linker wrote none, the file's name must do. */
static bool is_binary(const struct graph *g, uint32_t id, const char *path, const char *build_id)
{
	struct module module = graph_module(g, id);
	struct span recorded = graph_string(g, module.build_id);

	if (recorded.len > 0)
		return span_equal(recorded, span_of(build_id));
	return span_equal(span_basename(graph_string(g, module.path)),
			  span_basename(span_of(path)));
}

static uint32_t find_line(const struct evidence *e, struct function function, struct frame frame)
{
	struct span name = graph_string(e->graph, function.linkage);
	uint32_t id;

	if (name.len == 0)
		name = graph_string(e->graph, function.name);
	id = strtab_find(&e->code->names, name);
	if (id == NO_ID)
		return NO_ID;
	return code_find_line(e->code, id, function.first_line, frame.line, frame.discriminator);
}

static int place_frames(struct evidence *e, const char *path, const char *build_id,
			struct diag *diag)
{
	const struct graph *g = e->graph;
	size_t own = 0, placed = 0;

	for (uint32_t i = 0; i < g->frame_count; i++) {
		struct frame frame = graph_frame(g, i);
		struct function function = graph_function(g, frame.function);

		e->frames.at[i] = (struct frame_evidence){ NO_ID, frame.flags };
		if (!is_binary(g, function.module, path, build_id))
			continue;
		e->frames.at[i].line = find_line(e, function, frame);
		own += frame.line != 0;
		placed += frame.line != 0 && e->frames.at[i].line != NO_ID;
	}
	if (own == 0 || placed < own - own / 10)
		return diag_file(diag, g->name,
				 "holds no source lines of this build of %s; record that very file "
				 "with `" HOW_TO_RECORD "`",
				 path);
	return 0;
}

static int find_scale(struct evidence *e, struct diag *diag)
{
	const struct graph *g = e->graph;
	uint32_t counts = graph_count_column(g);
	int64_t weight = g->columns[g->default_column].magnitude;

	if (counts == NO_ID || weight == 0)
		return diag_file(diag, g->name,
				 "does not count samples; record CPU time with `" HOW_TO_RECORD
				 "`");
	if (graph_node_total(g, g->default_column, 0) != weight)
		return diag_file(diag, g->name,
				 "has negative weights; use a recording, not a difference of two");
	e->samples_per_unit = (double)g->columns[counts].magnitude / (double)weight;
	return 0;
}

/* Returns the weight of the samples in the code whose stack is one machine frame. */
static double weigh_lines(struct evidence *e)
{
	const struct graph *g = e->graph;
	uint32_t called_end = 0; /* the end of the latest subtree that a real call leads to */
	double callerless = 0;

	for (uint32_t node = 1; node < g->node_count; node++) {
		struct frame_evidence frame = evidence_frame(e, node);
		double self = evidence_self(e, node);
		bool has_caller = node < called_end || (graph_node_parent(g, node) != 0 &&
							!(frame.flags & FRAME_INLINED));

		if (has_caller)
			called_end = MAX(called_end, graph_node_end(g, node));
		if (frame.line == NO_ID)
			continue;
		e->lines.at[frame.line].self += self;
		e->lines.at[frame.line].calls |= graph_node_end(g, node) > node + 1;
		e->samples += self;
		callerless += has_caller ? 0 : self;
	}
	return callerless;
}

static void weigh_functions(struct evidence *e)
{
	for (size_t i = 0; i < e->lines.len; i++) {
		const struct code_line *line = &e->code->lines.at[i];
		struct function_evidence *function = &e->functions.at[line->function];

		function->self += e->lines.at[i].self;
		if (e->lines.at[i].self > 0)
			function->sampled_bytes += line->bytes;
	}
}

int evidence_gather(struct evidence *e, const struct graph *graph, const struct code *code,
		    const char *path, const char *build_id, struct diag *diag)
{
	double callerless;

	e->graph = graph;
	e->code = code;
	if (vec_resize(&e->frames, graph->frame_count, diag) < 0 ||
	    vec_resize(&e->lines, code->lines.len, diag) < 0 ||
	    vec_resize(&e->functions, code->functions.len, diag) < 0 ||
	    place_frames(e, path, build_id, diag) < 0 || find_scale(e, diag) < 0)
		return -1;
	callerless = weigh_lines(e);
	weigh_functions(e);
	if (e->samples + 0.5 < EVIDENCE_MIN_SAMPLES)
		return diag_file(diag, graph->name,
				 "only %.0f samples fall in %s, and at least %d must; record a few "
				 "seconds of typical work with `" HOW_TO_RECORD " -F 10000`",
				 e->samples, path, EVIDENCE_MIN_SAMPLES);
	if (callerless > e->samples / 2)
		return diag_file(diag, graph->name,
				 "most samples in %s have no caller; build it with the flags of "
				 "`csginline --cflags`, and record with `" HOW_TO_RECORD "`",
				 path);
	return 0;
}

void evidence_free(struct evidence *e)
{
	vec_free(&e->frames);
	vec_free(&e->lines);
	vec_free(&e->functions);
}
