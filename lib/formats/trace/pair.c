#include "base/sort.h"
#include "formats/trace/timeline.h"

/* Where both edges have an argument, that of the end counts. */
static int merge_arguments(struct timeline *t, struct slice *begin, const struct slice *end,
			   struct diag *diag)
{
	size_t first = t->arguments.len, most = (size_t)begin->argument_count + end->argument_count;
	struct map replaced = { 0 };
	int rc = 0;

	if (first + most > INT32_MAX)
		return diag_set(diag, "the trace has more than 2^31 arguments");
	if (vec_reserve(&t->arguments, most, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < end->argument_count && rc == 0; i++) {
		struct span_pair pair = t->arguments.at[end->first_argument + i];

		t->arguments.at[t->arguments.len++] = pair;
		rc = map_put(&replaced, pair.key, 0, diag);
	}
	for (uint32_t i = 0; i < begin->argument_count; i++) {
		struct span_pair pair = t->arguments.at[begin->first_argument + i];

		if (map_get(&replaced, pair.key) == NO_ID)
			t->arguments.at[t->arguments.len++] = pair;
	}
	map_free(&replaced);
	begin->first_argument = (uint32_t)first;
	begin->argument_count = (uint32_t)(t->arguments.len - first);
	return rc;
}

int timeline_join(struct timeline *t, struct slice *begin, const struct slice *end,
		  struct diag *diag)
{
	begin->end = end->start;
	begin->is_cut_off = false;
	return end->argument_count > 0 ? merge_arguments(t, begin, end, diag) : 0;
}

/* Begins that await their end, by their place among the lane's edges. */
struct open_edges {
	u32_vec stack;	      /* may hold some that have ended, but not on top */
	u32_vec shadowed;     /* for each edge, the open one of its name that began before it */
	struct map innermost; /* by name */
};

static int begin_span(struct timeline *t, struct open_edges *open, struct lane *lane, uint32_t at,
		      struct diag *diag)
{
	struct slice *begin = &lane->edges.at[at];

	begin->is_cut_off = true;
	begin->end = t->last_time;
	begin->depth = (uint32_t)open->stack.len;
	open->shadowed.at[at] = map_get(&open->innermost, begin->name);
	if (map_put(&open->innermost, begin->name, at, diag) < 0)
		return -1;
	return vec_push(&open->stack, at, diag);
}

/* An end need not repeat the name. */
static int end_span(struct timeline *t, struct open_edges *open, struct lane *lane,
		    const struct slice *end, struct diag *diag)
{
	uint32_t top = open->stack.len > 0 ? vec_last(&open->stack) : NO_ID;
	uint32_t at = end->name == 0 ? top : map_get(&open->innermost, end->name);
	struct slice *edges = lane->edges.at;

	if (at == NO_ID)
		return timeline_fault(t, end, "ends a scope that is not open", diag);
	lane->is_nested &= at == top;
	if (open->shadowed.at[at] == NO_ID)
		map_remove(&open->innermost, edges[at].name);
	else if (map_put(&open->innermost, edges[at].name, open->shadowed.at[at], diag) < 0)
		return -1;
	if (timeline_join(t, &edges[at], end, diag) < 0)
		return -1;
	while (open->stack.len > 0 && !edges[vec_last(&open->stack)].is_cut_off)
		open->stack.len--;
	return 0;
}

/* A promise or handle that is alive at exit is no damage, but nor has it a length. */
static bool leave_out_unfinished(struct timeline *t, struct lane *lane, const struct slice *span)
{
	if (!span->is_cut_off || !lane->thread.is_async || span->is_include || t->bad.skip)
		return false;
	if (t->unfinished++ == 0)
		t->first_unfinished = span->name;
	/* The depths of the others count it. */
	lane->is_nested = false;
	return true;
}

static int pair_lane(struct timeline *t, struct open_edges *open, struct lane *lane,
		     struct diag *diag)
{
	struct lane *host = &t->lanes.at[lane->host];

	if (vec_sort_by_key(&lane->edges, diag) < 0 ||
	    vec_resize(&open->shadowed, lane->edges.len, diag) < 0)
		return -1;
	host->is_nested = host == lane && host->spans.len == 0;
	for (uint32_t i = 0; i < lane->edges.len; i++)
		if ((lane->edges.at[i].is_end ? end_span(t, open, lane, &lane->edges.at[i], diag)
					      : begin_span(t, open, lane, i, diag)) < 0)
			return -1;
	for (size_t i = 0; i < lane->edges.len; i++) {
		const struct slice *span = &lane->edges.at[i];

		if (leave_out_unfinished(t, lane, span))
			continue;
		if (span->is_cut_off && timeline_fault(t, span, "never ends", diag) < 0)
			return -1;
		if (!span->is_end && vec_push(&host->spans, *span, diag) < 0)
			return -1;
	}
	vec_free(&lane->edges);
	return 0;
}

int timeline_pair(struct timeline *t, struct diag *diag)
{
	struct open_edges open = { 0 };
	int rc = 0;

	for (size_t i = 0; i < t->lanes.len && rc == 0; i++) {
		if (t->lanes.at[i].edges.len == 0)
			continue;
		rc = pair_lane(t, &open, &t->lanes.at[i], diag);
		open.stack.len = 0;
		map_free(&open.innermost);
	}
	vec_free(&open.stack);
	vec_free(&open.shadowed);
	return rc;
}
