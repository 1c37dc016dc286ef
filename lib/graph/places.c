#include "graph/places.h"

#include "graph/path.h"
#include "graph/tally.h"

int places_init(struct places *p, const struct graph *g, struct diag *diag)
{
	VEC(struct keyed_id) order = { 0 };
	int rc = 0;

	*p = (struct places){ .graph = g };
	if (vec_resize(&p->of_frame, g->frame_count, diag) < 0 ||
	    vec_reserve(&p->all, g->frame_count, diag) < 0 ||
	    vec_resize(&order, g->frame_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < g->frame_count; id++) {
		struct frame frame = graph_frame(g, id);

		order.at[id].key = pair_of(graph_function_name(g, frame.function), frame.line);
		order.at[id].id = id;
	}
	rc = vec_sort_by_key(&order, diag);
	for (size_t i = 0; rc == 0 && i < order.len; i++) {
		uint64_t key = order.at[i].key;

		if (i == 0 || key != order.at[i - 1].key)
			p->all.at[p->all.len++] = (struct place){ pair_high(key), pair_low(key) };
		p->of_frame.at[order.at[i].id] = (uint32_t)p->all.len - 1;
	}
	vec_free(&order);
	return rc;
}

void places_free(struct places *p)
{
	vec_free(&p->all);
	vec_free(&p->of_frame);
}

/* Go's pkg.(*T).f and C++'s ns::f are too common to quote. */
static bool reads_back_bare(struct span name)
{
	size_t open = 0;

	for (size_t i = 0; i < name.len; i++) {
		char c = name.ptr[i];

		if ((unsigned char)c <= ' ' || strchr("\"\\;@[]{}<>", c) || (c == ')' && open == 0))
			return false;
		open += c == '(';
		open -= c == ')';
	}
	return open == 0;
}

static void add_line(struct buffer *out, struct place place, bool with_line)
{
	if (!with_line)
		return;
	buffer_add_char(out, ':');
	buffer_add_u64(out, place.line);
}

void place_add(struct buffer *out, const struct graph *g, struct place place, bool with_line)
{
	struct span name = graph_string(g, place.name);
	size_t start = out->len;

	if (reads_back_bare(name)) {
		buffer_add(out, name);
		add_line(out, place, with_line);
		/* "f:12" could be the whole name of another function. */
		if (!with_line || graph_find_string(g, span_from(buffer_span(out), start)) == NO_ID)
			return;
		out->len = start;
	}
	path_add_quoted(out, name);
	add_line(out, place, with_line);
}

static void add_place(struct buffer *out, const struct places *p, uint32_t id, bool with_line)
{
	struct place place = p->all.at[id];
	bool has_lines =
		place.line != 0 || (id + 1 < p->all.len && p->all.at[id + 1].name == place.name);

	place_add(out, p->graph, place, with_line && has_lines);
}

void places_add_path(struct buffer *out, const struct places *p, uint32_t node, uint32_t callers,
		     enum path_lines lines)
{
	uint32_t ids[PLACES_MAX_CALLERS + 1], count = 0;

	for (; node != 0 && count <= MIN(callers, PLACES_MAX_CALLERS);
	     node = graph_node_parent(p->graph, node))
		ids[count++] = places_of_node(p, node);
	while (count-- > 0) {
		add_place(out, p, ids[count],
			  count > 0 ? lines != PATH_NO_LINES : lines == PATH_ALL_LINES);
		if (count > 0)
			buffer_add(out, SPAN(" -> "));
	}
}
