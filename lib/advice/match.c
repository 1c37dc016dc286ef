#include "advice/match.h"

#include "advice/align.h"

/* Below these shares of the samples, a graph is taken to be of another program. */
#define MIN_NAMED_SHARE 0.5
#define MIN_MATCHED_SHARE 0.1
#define MIN_EDITED_SAMPLES 3

struct matching {
	struct evidence *e;
	const struct subject *subject;
	u32_vec function_of; /* by function of the graph: that of the code, or NO_ID */
	VEC(bool) is_own;    /* by module */
	struct code old;     /* of the recorded binary, if that is another and at hand */
	struct alignment alignment;
};

static struct function function_at(const struct graph *g, uint32_t frame)
{
	return graph_function(g, graph_frame_function(g, frame));
}

static int match_names(struct matching *m, struct diag *diag)
{
	const struct graph *g = m->e->graph;

	if (vec_resize(&m->function_of, g->function_count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < g->function_count; i++) {
		struct function function = graph_function(g, i);
		struct span name = graph_string(g, function.linkage);

		m->function_of.at[i] = strtab_find(
			&m->e->code->names, name.len ? name : graph_string(g, function.name));
	}
	return 0;
}

/* Build ids decide. Where a linker wrote none, the file's name must do. Returns whether any is. */
static bool own_modules(struct matching *m, const char *path, const char *build_id)
{
	const struct graph *g = m->e->graph;
	bool found = false;

	for (uint32_t i = 0; i < g->module_count; i++) {
		struct module module = graph_module(g, i);
		struct span id = graph_string(g, module.build_id);

		m->is_own.at[i] = id.len > 0
					  ? span_equal(id, span_of(build_id))
					  : span_equal(span_basename(graph_string(g, module.path)),
						       span_basename(span_of(path)));
		found |= m->is_own.at[i];
	}
	return found;
}

/* The module that shares the most function names with the code. */
static int find_likest_module(const struct matching *m, uint32_t *best, struct diag *diag)
{
	const struct graph *g = m->e->graph;
	u32_vec shared = { 0 };

	if (vec_resize(&shared, g->module_count, diag) < 0)
		return -1;
	*best = 0;
	for (uint32_t i = 0; i < g->function_count; i++) {
		uint32_t module = graph_function(g, i).module;

		if (m->function_of.at[i] != NO_ID && ++shared.at[module] > shared.at[*best])
			*best = module;
	}
	vec_free(&shared);
	return 0;
}

static uint32_t find_line(const struct matching *m, struct frame frame, uint32_t first_line)
{
	const struct code *code = m->e->code;
	uint32_t id = m->function_of.at[frame.function], line;

	if (m->e->functions.at[id].match != MATCH_EDITED || frame.line == 0)
		return code_find_line(code, id, first_line, frame.line, frame.discriminator);
	id = strtab_find(&m->old.names, strtab_get(&code->names, id));
	line = code_find_line(&m->old, id, first_line, frame.line, frame.discriminator);
	if (line == NO_ID)
		return NO_ID;
	return alignment_find(&m->alignment, code, line,
			      place_discriminator(m->old.lines.at[line].place), frame.column);
}

/* Returns the share of the frames that fit no line. Only an edit explains one in another build. */
static double place_frames(struct matching *m)
{
	struct evidence *e = m->e;
	size_t own = 0, lost = 0;

	for (uint32_t i = 0; i < e->graph->frame_count; i++) {
		struct frame frame = graph_frame(e->graph, i);
		struct function function = function_at(e->graph, i);
		uint32_t id = m->function_of.at[frame.function], line = NO_ID;
		bool is_own = m->is_own.at[function.module];

		if (is_own && id != NO_ID)
			line = find_line(m, frame, function.first_line);
		e->frames.at[i] = (struct frame_evidence){ line, frame.flags };
		if (!is_own || frame.line == 0)
			continue;
		own++;
		lost += line == NO_ID;
		if (e->age == AGE_UNKNOWN && id != NO_ID &&
		    (line == NO_ID ||
		     (frame.column && !code_has_column(e->code, line, frame.column))))
			e->functions.at[id].match = MATCH_CHANGED;
	}
	return own ? (double)lost / (double)own : 1;
}

static int follow_edit(struct matching *m, uint32_t id, struct diag *diag)
{
	struct evidence *e = m->e;
	const struct code_function *function = &e->code->functions.at[id];
	struct version old = { &m->old,
			       strtab_find(&m->old.names, strtab_get(&e->code->names, id)) };
	int rc = old.function == NO_ID
			 ? 0
			 : alignment_add(&m->alignment, old, (struct version){ e->code, id }, diag);

	if (rc <= 0)
		return rc;
	e->functions.at[id].match = MATCH_EDITED;
	for (uint32_t i = function->first_line; i < function->end_line; i++)
		e->lines.at[i].in_doubt = !m->alignment.is_intact.at[i];
	return 0;
}

/* Adds up, by function, the samples that end in it or in what was inlined into it. */
static int count_samples(const struct matching *m, double *samples, struct arena *arena,
			 struct diag *diag)
{
	const struct graph *g = m->e->graph;
	double *within = arena_zeroed(arena, g->node_count, sizeof *within, diag);

	if (!within)
		return -1;
	for (uint32_t node = g->node_count - 1; node > 0; node--) {
		struct frame frame = graph_frame(g, graph_node_frame(g, node));
		uint32_t id = m->function_of.at[frame.function];

		within[node] += evidence_self(m->e, node);
		if (frame.flags & FRAME_INLINED)
			within[graph_node_parent(g, node)] += within[node];
		if (id != NO_ID && m->is_own.at[graph_function(g, frame.function).module])
			samples[id] += within[node];
	}
	return 0;
}

/* Counts would only make a function with hardly any samples look cold, so that gets none. */
static int follow_hot_edits(struct matching *m, struct diag *diag)
{
	struct evidence *e = m->e;
	struct arena scratch = { 0 };
	double *samples = arena_zeroed(&scratch, e->functions.len, sizeof *samples, diag);
	int rc = samples ? count_samples(m, samples, &scratch, diag) : -1;

	if (rc == 0)
		rc = alignment_init(&m->alignment, &m->old, e->code, diag);
	for (uint32_t i = 0; i < e->functions.len && rc == 0; i++)
		if (e->functions.at[i].match == MATCH_CHANGED && samples[i] >= MIN_EDITED_SAMPLES)
			rc = follow_edit(m, i, diag);
	arena_free(&scratch);
	return rc;
}

static int compare_with(struct matching *m, struct binary *recorded, struct diag *diag)
{
	struct evidence *e = m->e;

	if (code_measure(&m->old, recorded, e->code->decode, diag) < 0)
		return -1;
	if (m->old.functions.len == 0)
		return 0;
	e->age = AGE_COMPARED;
	for (uint32_t i = 0; i < e->functions.len; i++) {
		uint32_t id = strtab_find(&m->old.names, strtab_get(&e->code->names, i));
		bool same = id != NO_ID &&
			    m->old.functions.at[id].shape == e->code->functions.at[i].shape;

		e->functions.at[i].match = same ? MATCH_SAME : MATCH_CHANGED;
	}
	return follow_hot_edits(m, diag);
}

static int compare_with_named(struct matching *m, const char *path, struct diag *diag)
{
	struct binary *recorded = binary_open(path, diag);
	int rc;

	if (!recorded)
		return -1;
	if (!own_modules(m, path, binary_build_id(recorded)))
		rc = diag_file(diag, path, "is not the build that %s recorded", m->e->graph->name);
	else
		rc = compare_with(m, recorded, diag);
	if (rc == 0 && m->e->age != AGE_COMPARED)
		rc = diag_file(diag, path, "has no debug information; name an unstripped copy");
	binary_close(recorded);
	return rc;
}

/* The recorded binary may still be where it was. */
static int compare_with_likest(struct matching *m, struct diag *diag)
{
	const struct graph *g = m->e->graph;
	struct buffer path = { 0 };
	struct diag ignored = { 0 };
	struct binary *recorded;
	struct span build_id;
	uint32_t id;
	int rc = 0;

	if (find_likest_module(m, &id, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < g->module_count; i++)
		m->is_own.at[i] = i == id;
	build_id = graph_string(g, graph_module(g, id).build_id);
	buffer_add(&path, graph_string(g, graph_module(g, id).path));
	recorded = build_id.len > 0 ? binary_open(buffer_text(&path), &ignored) : NULL;
	if (recorded && span_equal(build_id, span_of(binary_build_id(recorded))))
		rc = compare_with(m, recorded, diag);
	binary_close(recorded);
	buffer_free(&path);
	return rc;
}

static int match_other_build(struct matching *m, struct diag *diag)
{
	struct evidence *e = m->e;

	e->age = AGE_UNKNOWN;
	for (size_t i = 0; i < e->functions.len; i++)
		e->functions.at[i].match = MATCH_LIKELY;
	if ((m->subject->recorded ? compare_with_named(m, m->subject->recorded, diag)
				  : compare_with_likest(m, diag)) < 0)
		return -1;
	place_frames(m);
	for (size_t i = 0; i < e->frames.len; i++) {
		uint32_t *line = &e->frames.at[i].line;

		if (*line != NO_ID &&
		    e->functions.at[e->code->lines.at[*line].function].match == MATCH_CHANGED)
			*line = NO_ID;
	}
	return 0;
}

static int check_program(struct matching *m, struct diag *diag)
{
	struct evidence *e = m->e;
	const struct graph *g = e->graph;
	double named = 0, matched = 0;

	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t frame = graph_node_frame(g, node);
		double self = evidence_self(e, node);

		if (self == 0 || !m->is_own.at[function_at(g, frame).module])
			continue;
		e->recorded_samples += self;
		named += m->function_of.at[graph_frame_function(g, frame)] != NO_ID ? self : 0;
		matched += e->frames.at[frame].line != NO_ID ? self : 0;
	}
	if (e->age == AGE_CURRENT || (named > MIN_NAMED_SHARE * e->recorded_samples &&
				      matched > MIN_MATCHED_SHARE * e->recorded_samples))
		return 0;
	return diag_file(diag, g->name,
			 "is of another program, or has too few source lines of this build of %s; "
			 "record that very file with %s",
			 m->subject->path, m->subject->demands.to_record);
}

int match_frames(struct evidence *e, const struct subject *subject, const char *build_id,
		 struct diag *diag)
{
	struct matching m = { .e = e, .subject = subject };
	/* A name alone does not prove that the build is the same, so then every frame must fit. */
	double most_lost = *build_id ? 0.1 : 0;
	int rc = -1;

	if (vec_resize(&m.is_own, e->graph->module_count, diag) == 0 &&
	    match_names(&m, diag) == 0) {
		bool is_current = (*build_id || !subject->recorded) &&
				  own_modules(&m, subject->path, build_id) &&
				  place_frames(&m) <= most_lost;

		if (is_current || match_other_build(&m, diag) == 0)
			rc = check_program(&m, diag);
	}
	vec_free(&m.function_of);
	vec_free(&m.is_own);
	code_free(&m.old);
	alignment_free(&m.alignment);
	return rc;
}
