#include "graph/preprofile.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/strtab.h"
#include "graph/totals.h"

/* Go reads only so many of a sample's locations, each a called frame and those inlined into it. */
enum { LOCATIONS_READ = 2 };
/* Go's compiler cannot read a line of this length. */
enum { LINE_LIMIT = 64 << 10 };

/* What Go tells the frames of one location apart by. */
struct site {
	uint32_t name, line, first_line;
};

struct frame_facts {
	uint32_t site;
	bool is_inlined;
};

struct edge {
	uint32_t caller, callee; /* strings, whose ids are in the order of their bytes */
	int64_t offset, weight;
	uint64_t counted_in; /* the visit to a location that last added to the weight */
};

struct collector {
	const struct graph *graph;
	struct strtab sites;
	VEC(struct frame_facts) frames;
	struct map edge_of; /* by a pair of sites */
	VEC(struct edge) edges;
	uint64_t visit;
	bool has_samples, has_first_line;
};

int preprofile_column(const struct graph *g, uint32_t *column, struct diag *diag)
{
	*column = graph_count_column(g);
	if (*column == NO_ID)
		*column = graph_column_of(g, SPAN("cpu"), SPAN("nanoseconds"));
	if (*column != NO_ID)
		return 0;
	return diag_file(
		diag, g->name,
		"Go needs a CPU profile, with the column samples/count or cpu/nanoseconds");
}

static const struct site *site_at(const struct collector *c, uint32_t id)
{
	return (const void *)strtab_get(&c->sites, id).ptr;
}

static int list_sites(struct collector *c, struct diag *diag)
{
	if (vec_resize(&c->frames, c->graph->frame_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < c->graph->frame_count; id++) {
		struct frame frame = graph_frame(c->graph, id);
		struct function function = graph_function(c->graph, frame.function);
		struct site site = { function.name, frame.line, function.first_line };

		c->frames.at[id].is_inlined = frame.flags & FRAME_INLINED;
		if (strtab_add(&c->sites, BYTES_OF(site), &c->frames.at[id].site, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_call(struct collector *c, uint32_t caller, uint32_t callee, int64_t weight,
		    struct diag *diag)
{
	uint32_t id = map_get(&c->edge_of, pair_of(caller, callee));
	struct edge *edge;

	if (id == NO_ID) {
		const struct site *from = site_at(c, caller);
		struct edge added = { .caller = from->name,
				      .callee = site_at(c, callee)->name,
				      .offset = (int64_t)from->line - from->first_line };

		id = (uint32_t)c->edges.len;
		if (vec_push(&c->edges, added, diag) < 0 ||
		    map_put(&c->edge_of, pair_of(caller, callee), id, diag) < 0)
			return -1;
	}
	edge = &c->edges.at[id];
	if (edge->counted_in != c->visit)
		add_wrapping(&edge->weight, weight);
	edge->counted_in = c->visit;
	return 0;
}

/*
 * Go skips a call between equal sites at one address. A graph has no addresses, but the frames of
 * a location share theirs, and a sample seldom falls on the very address that called it.
 */
static int add_stack(struct collector *c, uint32_t node, int64_t weight, struct diag *diag)
{
	struct frame_facts callee = { NO_ID, true };

	c->has_samples = true;
	c->visit++;
	for (int left = LOCATIONS_READ; node != 0 && left > 0; left -= !callee.is_inlined) {
		struct frame_facts caller = c->frames.at[graph_node_frame(c->graph, node)];
		bool counts =
			callee.site != NO_ID && !(callee.is_inlined && caller.site == callee.site);

		c->has_first_line = c->has_first_line || site_at(c, caller.site)->first_line != 0;
		c->visit += !callee.is_inlined;
		if (counts && add_call(c, caller.site, callee.site, weight, diag) < 0)
			return -1;
		c->visit += !callee.is_inlined;
		callee = caller;
		node = graph_node_parent(c->graph, node);
	}
	return 0;
}

static int collect(struct collector *c, uint32_t column, struct diag *diag)
{
	const struct graph *g = c->graph;

	if (list_sites(c, diag) < 0)
		return -1;
	for (uint32_t node = 0; node < g->node_count; node++) {
		int64_t weight = graph_node_self(g, column, node);

		if (weight != 0 && add_stack(c, node, weight, diag) < 0)
			return -1;
	}
	if (c->has_samples && !c->has_first_line)
		return diag_file(diag, g->name,
				 "Go needs the first lines of functions, which the profile lacks");
	return 0;
}

static int compare_calls(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;
	int order = COMPARE(pair_of(a->caller, a->callee), pair_of(b->caller, b->callee));

	return order != 0 ? order : COMPARE(a->offset, b->offset);
}

static int compare_weights(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : compare_calls(a, b);
}

/* Joins the edges that differ only in the callee's line. Returns the weight of all. */
static uint64_t merge_edges(struct collector *c)
{
	struct edge *edges = c->edges.at;
	uint64_t total = 0;
	size_t kept = 0;

	vec_sort(&c->edges, compare_calls);
	for (size_t i = 0; i < c->edges.len; i++) {
		total += (uint64_t)edges[i].weight;
		if (kept > 0 && compare_calls(&edges[kept - 1], &edges[i]) == 0)
			add_wrapping(&edges[kept - 1].weight, edges[i].weight);
		else
			edges[kept++] = edges[i];
	}
	c->edges.len = kept;
	vec_sort(&c->edges, compare_weights);
	return total;
}

/* The format has no quoting. */
static int add_name(const struct graph *g, uint32_t id, struct buffer *out, struct diag *diag)
{
	struct span name = graph_string(g, id);

	if (name.len >= LINE_LIMIT || memchr(name.ptr, '\n', name.len))
		return diag_file(diag, g->name,
				 "Go cannot read a name of 64 KiB or with a line break: '%.*s'",
				 SPAN_SHOWN(name));
	buffer_add(out, name);
	buffer_add_char(out, '\n');
	return 0;
}

static int write_edges(struct collector *c, struct buffer *out, struct diag *diag)
{
	buffer_add(out, SPAN("GO PREPROFILE V1\n"));
	if (merge_edges(c) == 0)
		c->edges.len = 0;
	for (size_t i = 0; i < c->edges.len; i++) {
		const struct edge *edge = &c->edges.at[i];

		if (add_name(c->graph, edge->caller, out, diag) < 0 ||
		    add_name(c->graph, edge->callee, out, diag) < 0)
			return -1;
		buffer_add_i64(out, edge->offset);
		buffer_add_char(out, ' ');
		buffer_add_i64(out, edge->weight);
		buffer_add_char(out, '\n');
	}
	return buffer_check(out, diag);
}

int preprofile_write(const struct graph *g, uint32_t column, struct buffer *out, struct diag *diag)
{
	struct collector c = { .graph = g };
	int rc = collect(&c, column, diag) < 0 ? -1 : write_edges(&c, out, diag);

	strtab_free(&c.sites);
	vec_free(&c.frames);
	map_free(&c.edge_of);
	vec_free(&c.edges);
	return rc;
}
