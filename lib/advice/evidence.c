#include "advice/evidence.h"

#include "advice/match.h"

#define MAX_STUMP_FRAMES 4
#define MIN_STACKS_FOR_GRAIN 100

const struct demands native_demands = {
	.min_samples = 500,
	.max_missed_share = 0.1,
	.max_unmatched_share = 0.25,
	.to_record = "`csgrecord -F 10000`",
	.to_build = "the flags of `csginline --cflags`",
};

/*
 * In a real recording many stacks have one sample. If none has, the light ones were trimmed away or
 * all were scaled up, and the graph says no more than one whose lightest stack is a single sample.
 */
static int64_t find_grain(const struct graph *g, uint32_t counts)
{
	int64_t least = INT64_MAX;

	if (g->stack_count < MIN_STACKS_FOR_GRAIN)
		return 1;
	for (uint32_t i = 0; i < g->stack_count; i++) {
		int64_t samples = graph_stacks_weight(&g->columns[counts], i, i + 1);

		least = samples > 0 ? MIN(least, samples) : least;
	}
	return least == INT64_MAX ? 1 : least;
}

static int find_scale(struct evidence *e, const struct demands *demands, struct diag *diag)
{
	const struct graph *g = e->graph;
	uint32_t counts = graph_count_column(g);
	int64_t weight = g->columns[g->default_column].magnitude;

	if (counts == NO_ID || weight == 0)
		return diag_file(diag, g->name, "does not count samples; record CPU time with %s",
				 demands->to_record);
	if (graph_node_total(g, g->default_column, 0) != weight)
		return diag_file(diag, g->name,
				 "has negative weights; use a recording, not a difference of two");
	e->grain = find_grain(g, counts);
	e->samples_per_unit =
		(double)g->columns[counts].magnitude / (double)weight / (double)e->grain;
	return 0;
}

static void weigh_lines(struct evidence *e)
{
	const struct graph *g = e->graph;

	for (uint32_t node = 1; node < g->node_count; node++) {
		struct frame_evidence frame = evidence_frame(e, node);
		double self = evidence_self(e, node);

		if (frame.line == NO_ID)
			continue;
		e->lines.at[frame.line].self += self;
		e->lines.at[frame.line].calls |= graph_node_end(g, node) > node + 1;
		e->functions.at[e->code->lines.at[frame.line].function].ran = true;
		e->samples += self;
	}
}

/*
 * The samples in the code that have no caller. Without frame pointers csgrecord still finds the
 * nearest callers, so where most stacks are cut short, a few count as none.
 */
static double weigh_stumps(const struct evidence *e)
{
	const struct graph *g = e->graph;
	int64_t all = g->columns[graph_count_column(g)].magnitude;
	size_t longest = g->cut_short > (uint64_t)all / 2 ? MAX_STUMP_FRAMES : 1, depth = 0;
	uint32_t ends[MAX_STUMP_FRAMES]; /* of the subtrees of the stack's machine frames */
	double stumps = 0;

	for (uint32_t node = 1; node < g->node_count;) {
		struct frame_evidence frame = evidence_frame(e, node);

		while (depth > 0 && ends[depth - 1] <= node)
			depth--;
		if (depth == 0 || !(frame.flags & FRAME_INLINED)) {
			if (depth == longest) {
				node = graph_node_end(g, node);
				continue;
			}
			ends[depth++] = graph_node_end(g, node);
		}
		stumps += frame.line == NO_ID ? 0 : evidence_self(e, node);
		node++;
	}
	return stumps;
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

/*
 * Good and Turing's estimate: the functions that no sample hit take together about as much time as
 * those that exactly one did. Nothing tells them apart, so each gets an equal part.
 */
static void estimate_missed(struct evidence *e)
{
	size_t unsampled = 0;

	for (size_t i = 0; i < e->functions.len; i++) {
		double self = e->functions.at[i].self;

		unsampled += self == 0;
		e->missed += self > 0 && self < 1.5;
	}
	if (unsampled == 0)
		e->missed = 0;
	for (size_t i = 0; i < e->functions.len; i++)
		if (e->functions.at[i].self == 0)
			e->functions.at[i].missed = e->missed / (double)MAX(unsampled, 1);
}

/*
 * Refusing cold calls costs some time, which the hot paths win back. Where many of those are lost,
 * only the cost would remain.
 */
static void doubt_if_patchy(struct evidence *e, const struct demands *demands)
{
	e->is_patchy = e->is_pruned ||
		       (e->age != AGE_CURRENT &&
			e->samples < (1 - demands->max_unmatched_share) * e->recorded_samples);
	for (size_t i = 0; i < e->lines.len && e->is_patchy; i++)
		e->lines.at[i].in_doubt = true;
}

/*
 * What was pruned away may have run anywhere, so a lack of samples shows nothing. The name of the
 * leaves tells of it even in a graph that has been through another format.
 */
static void doubt_if_pruned(struct evidence *e)
{
	e->is_pruned =
		e->graph->pruned > 0 || graph_find_string(e->graph, GRAPH_PRUNED_NAME) != NO_ID;
	if (!e->is_pruned)
		return;
	for (size_t i = 0; i < e->functions.len; i++) {
		struct function_evidence *function = &e->functions.at[i];

		if (function->match != MATCH_CHANGED)
			function->match = function->ran ? MATCH_EDITED : MATCH_CHANGED;
	}
}

int evidence_gather(struct evidence *e, const struct graph *graph, const struct code *code,
		    const struct subject *subject, const char *build_id, struct diag *diag)
{
	const char *path = subject->path;
	const struct demands *demands = &subject->demands;

	e->graph = graph;
	e->code = code;
	if (vec_resize(&e->frames, graph->frame_count, diag) < 0 ||
	    vec_resize(&e->lines, code->lines.len, diag) < 0 ||
	    vec_resize(&e->functions, code->functions.len, diag) < 0 ||
	    find_scale(e, demands, diag) < 0 || match_frames(e, subject, build_id, diag) < 0)
		return -1;
	weigh_lines(e);
	weigh_functions(e);
	estimate_missed(e);
	doubt_if_pruned(e);
	doubt_if_patchy(e, demands);
	if (e->samples + 0.5 < demands->min_samples)
		return diag_file(diag, graph->name,
				 "only %.0f samples fall in %s, and at least %d must; record a few "
				 "seconds of typical work with %s",
				 e->samples, path, demands->min_samples, demands->to_record);
	if (e->missed > demands->max_missed_share * e->samples)
		return diag_file(
			diag, graph->name,
			"is too thin: its samples may have missed %.0f%% of the run time of %s; "
			"record ten times as much work with %s",
			100 * e->missed / e->samples, path, demands->to_record);
	if (weigh_stumps(e) > e->samples / 2)
		return diag_file(
			diag, graph->name,
			"most samples in %s have no caller; build it with %s, and record with %s",
			path, demands->to_build, demands->to_record);
	return 0;
}

void evidence_free(struct evidence *e)
{
	vec_free(&e->frames);
	vec_free(&e->lines);
	vec_free(&e->functions);
}
