#include "graph/query.h"

#include "graph/near.h"

struct resolved_frame {
	uint32_t first_range, range_count;
	enum selection selection;
	bool counted; /* among the misses */
};

void query_init(struct query *q, const struct graph *g, uint32_t column, bool exact)
{
	*q = (struct query){ .selector = { .names.graph = g, .exact = exact },
			     .matcher = { .graph = g, .column = column } };
}

static int resolve(struct query *q, struct span text, uint32_t *id, struct diag *diag)
{
	struct resolved_frame frame = { .first_range = (uint32_t)q->ranges.len };
	int selection;

	*id = strtab_find(&q->texts, text);
	if (*id != NO_ID)
		return 0;
	if (vec_reserve(&q->resolved, 1, diag) < 0 || vec_reserve(&q->ranges, 1, diag) < 0)
		return -1;
	selection = selector_resolve(&q->selector, text, &q->ranges, diag);
	if (selection < 0 || strtab_add(&q->texts, text, id, diag) < 0)
		return -1;
	frame.selection = (enum selection)selection;
	frame.range_count = (uint32_t)q->ranges.len - frame.first_range;
	q->resolved.at[q->resolved.len++] = frame;
	return 0;
}

/* Returns 1 if every frame's function is in the graph. */
static int resolve_frames(struct query *q, struct diag *diag)
{
	const struct span *texts = q->parts.frames.at;
	size_t count = q->parts.frames.len;
	uint32_t ids[STRTAB_BATCH];
	bool all_known = true;

	q->steps.len = 0;
	if (vec_reserve(&q->steps, count, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		uint32_t *id = &ids[i % STRTAB_BATCH];

		if (i % STRTAB_BATCH == 0)
			strtab_find_batch(&q->texts, texts + i, MIN(count - i, STRTAB_BATCH), ids);
		if (*id == NO_ID && resolve(q, texts[i], id, diag) < 0)
			return -1;
		q->steps.at[q->steps.len++].id = *id;
		all_known &= q->resolved.at[*id].selection != SELECTION_UNKNOWN;
	}
	return all_known;
}

/*
 * A name that holds a separator or a quote needs no quoting when it stands alone, as `top` prints
 * it. Returns 1 if the path is such a name.
 */
static int try_as_one_name(struct query *q, struct span path, struct diag *diag)
{
	uint32_t id;

	path = span_trim(path);
	if (graph_find_string(q->matcher.graph, path) == NO_ID)
		return 0;
	if (resolve(q, path, &id, diag) < 0 || vec_reserve(&q->steps, 1, diag) < 0)
		return -1;
	if (q->resolved.at[id].selection != SELECTION_UNKNOWN) {
		q->steps.at[0].id = id;
		q->steps.len = 1;
		return 1;
	}
	return 0;
}

/* Gives q->steps their ids. */
static int resolve_path(struct query *q, struct span path, struct diag *diag)
{
	int all_known = path_split(&q->parts, path, diag) < 0 ? -1 : resolve_frames(q, diag);

	if (all_known < 0)
		return try_as_one_name(q, path, diag) > 0 ? 0 : -1;
	if (!all_known && q->steps.len > 1 && try_as_one_name(q, path, diag) < 0)
		return -1;
	return 0;
}

static void count_miss(struct query *q, uint32_t id)
{
	struct resolved_frame *frame = &q->resolved.at[id];
	struct query_misses *misses =
		frame->selection == SELECTION_UNKNOWN ? &q->unknown : &q->without_lines;

	frame->counted = true;
	if (misses->count++ == 0)
		misses->first = strtab_get(&q->texts, id);
}

/* Fills q->steps. Returns 1, 0 if a step fits no frame, or -1. */
static int read_path(struct query *q, struct span path, struct diag *diag)
{
	bool possible = true;

	if (resolve_path(q, path, diag) < 0)
		return -1;
	for (size_t i = 0; i < q->steps.len; i++) {
		struct path_step *step = &q->steps.at[i];
		const struct resolved_frame *frame = &q->resolved.at[step->id];

		if (frame->selection != SELECTION_KNOWN && !frame->counted)
			count_miss(q, step->id);
		step->ranges = q->ranges.at + frame->first_range;
		step->range_count = frame->range_count;
		possible &= frame->range_count > 0;
	}
	return possible;
}

int query_path(struct query *q, struct span path, struct path_weight *out, struct diag *diag)
{
	int rc = read_path(q, path, diag);

	*out = (struct path_weight){ 0 };
	return rc <= 0 ? rc : matcher_weigh(&q->matcher, q->steps.at, q->steps.len, out, diag);
}

int query_nodes(struct query *q, struct span path, struct path_nodes *out, struct diag *diag)
{
	int rc = read_path(q, path, diag);

	out->last.len = 0;
	out->length = q->steps.len;
	return rc <= 0 ? rc
		       : matcher_find(&q->matcher, q->steps.at, q->steps.len, &out->last, diag);
}

void query_suggest(const struct query *q, struct buffer *out)
{
	const struct graph *g = q->matcher.graph;
	uint32_t names[NEAR_NAMES];
	size_t count = near_names(g, q->unknown.first, names);

	for (size_t i = 0; i < count; i++)
		buffer_printf(out, "%s\n  %.*s", i == 0 ? "; did you mean:" : "",
			      SPAN_SHOWN(graph_string(g, names[i])));
}

int query_explain_unknown(struct query *q, struct diag *diag)
{
	struct buffer near = { 0 };

	query_suggest(q, &near);
	diag_set(diag, "%s has no function for '%.*s'%s", q->matcher.graph->name,
		 SPAN_SHOWN(q->unknown.first), buffer_text(&near));
	buffer_free(&near);
	return -1;
}

int query_known_nodes(const struct graph *g, struct span path, bool exact, struct path_nodes *out,
		      struct diag *diag)
{
	struct query q;
	int rc;

	query_init(&q, g, g->default_column, exact);
	rc = query_nodes(&q, path, out, diag);
	if (rc == 0 && q.unknown.count > 0)
		rc = query_explain_unknown(&q, diag);
	else if (rc == 0 && q.without_lines.count > 0)
		rc = diag_set(diag, "%s has no line numbers for '%.*s'", g->name,
			      SPAN_SHOWN(q.without_lines.first));
	query_free(&q);
	return rc;
}

void query_free(struct query *q)
{
	selector_free(&q->selector);
	matcher_free(&q->matcher);
	path_parts_free(&q->parts);
	strtab_free(&q->texts);
	vec_free(&q->resolved);
	vec_free(&q->ranges);
	vec_free(&q->steps);
}
