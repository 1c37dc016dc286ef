#include "graph/sieve.h"

#include "base/arena.h"

/* A mark has a bit for each kind of pattern that matches. */
enum {
	FOCUSED = 1 << SIEVE_FOCUS,
	IGNORED = 1 << SIEVE_IGNORE,
	HIDDEN = 1 << SIEVE_HIDE,
	TRIED = 1 << SIEVE_KINDS,
};

struct sifting {
	struct sieve *sieve;
	const struct graph *g;
	const uint32_t *group_of;
	struct group_total *totals;
	uint8_t *string_marks, *frame_marks;
	uint32_t *shown_groups; /* of each node's nearest frame that is not hidden, or NO_ID */
	int64_t *kept_before;	/* running sums of the stacks that pass */
};

/* Returns the mark, or -1. */
static int mark_string(struct sifting *s, uint32_t id, struct diag *diag)
{
	if (s->string_marks[id] & TRIED)
		return s->string_marks[id];
	for (int kind = 0; kind < SIEVE_KINDS; kind++) {
		struct pattern *pattern = s->sieve->patterns[kind];
		int rc = pattern ? pattern_match(pattern, graph_string(s->g, id), diag) : 0;

		if (rc < 0)
			return -1;
		s->string_marks[id] |= (uint8_t)(rc << kind);
		s->sieve->matched[kind] |= rc;
	}
	return s->string_marks[id] |= TRIED;
}

static int mark_frames(struct sifting *s, struct diag *diag)
{
	for (uint32_t frame = 0; frame < s->g->frame_count; frame++) {
		struct function f = graph_function(s->g, graph_frame_function(s->g, frame));
		uint32_t strings[] = { f.name, f.file, graph_module(s->g, f.module).path };

		for (size_t i = 0; i < COUNT_OF(strings); i++) {
			int mark = mark_string(s, strings[i], diag);

			if (mark < 0)
				return -1;
			s->frame_marks[frame] |= (uint8_t)mark;
		}
	}
	return 0;
}

/* Returns the part of the value that passes. */
static int64_t sift_stack(struct sifting *s, int64_t value, unsigned mark, uint32_t group)
{
	enum sieve_kind cause = !(mark & FOCUSED) ? SIEVE_FOCUS
				: mark & IGNORED  ? SIEVE_IGNORE
				: group == NO_ID  ? SIEVE_HIDE
						  : SIEVE_KINDS;

	if (cause != SIEVE_KINDS) {
		add_wrapping(&s->sieve->dropped[cause], (int64_t)magnitude_of(value));
		return 0;
	}
	if (mark & HIDDEN)
		add_wrapping(&s->sieve->moved, (int64_t)magnitude_of(value));
	add_wrapping(&s->totals[group].self, value);
	return value;
}

static void sift_stacks(struct sifting *s, uint32_t column)
{
	const struct graph *g = s->g;
	uint32_t focused_to = s->sieve->patterns[SIEVE_FOCUS] ? 0 : g->node_count, ignored_to = 0;

	s->shown_groups[0] = NO_ID;
	/* Samples without frames have none that matches. */
	if (s->sieve->patterns[SIEVE_FOCUS])
		sift_stack(s, graph_node_self(g, column, 0), 0, NO_ID);
	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t frame = graph_node_frame(g, node), stack;
		unsigned mark = s->frame_marks[frame];

		if ((mark & FOCUSED) && node >= focused_to)
			focused_to = graph_node_end(g, node);
		if ((mark & IGNORED) && node >= ignored_to)
			ignored_to = graph_node_end(g, node);
		s->shown_groups[node] = mark & HIDDEN ? s->shown_groups[graph_node_parent(g, node)]
						      : s->group_of[frame];
		if (!graph_node_has_stack(g, node))
			continue;
		mark |= (node < focused_to ? FOCUSED : 0) | (node < ignored_to ? IGNORED : 0);
		stack = graph_stacks_before(g, node + 1);
		s->kept_before[stack] = sift_stack(s, graph_node_self(g, column, node), mark,
						   s->shown_groups[node]);
	}
	for (uint32_t stack = 0; stack < g->stack_count; stack++)
		add_wrapping(&s->kept_before[stack + 1], s->kept_before[stack]);
}

static void add_totals(struct sifting *s)
{
	const struct graph *g = s->g;

	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t frame = graph_node_frame(g, node);
		struct group_total *group = &s->totals[s->group_of[frame]];
		uint64_t before, after;

		if ((s->frame_marks[frame] & HIDDEN) || node < group->covered_to)
			continue;
		group->covered_to = graph_node_end(g, node);
		before = (uint64_t)s->kept_before[graph_stacks_before(g, node)];
		after = (uint64_t)s->kept_before[graph_stacks_before(g, group->covered_to)];
		add_wrapping(&group->total, (int64_t)(after - before));
	}
}

int sieve_totals(struct sieve *s, const struct graph *g, uint32_t column, const uint32_t *group_of,
		 struct group_total *totals, struct diag *diag)
{
	struct arena arena = { 0 };
	struct sifting w = { .sieve = s, .g = g, .group_of = group_of, .totals = totals };
	int rc = -1;

	w.string_marks = arena_zeroed(&arena, g->string_count, 1, diag);
	w.frame_marks = arena_zeroed(&arena, g->frame_count, 1, diag);
	w.shown_groups = arena_array(&arena, g->node_count, sizeof *w.shown_groups, diag);
	w.kept_before = arena_zeroed(&arena, (size_t)g->stack_count + 1, sizeof(int64_t), diag);
	if (w.string_marks && w.frame_marks && w.shown_groups && w.kept_before)
		rc = mark_frames(&w, diag);
	if (rc == 0) {
		sift_stacks(&w, column);
		add_totals(&w);
	}
	arena_free(&arena);
	return rc;
}
