#include "graph/branches.h"

#include "base/sort.h"
#include "graph/totals.h"

/* One occurrence of a branch in the graph. */
struct place {
	uint64_t call; /* the name, the line and whether it is inlined */
	uint32_t first, last;
};

/* A branch that is yet to be listed. */
struct bud {
	uint64_t order;
	struct branch branch;
	size_t first, end; /* its places, in the order of their last nodes */
	size_t kept;	   /* the places that it and its siblings need */
};

struct growth {
	const struct graph *g;
	const struct branch_options *options;
	double least;
	VEC(struct place) places;
	VEC(struct bud) buds;
	struct branches *out;
};

/* Sorts the lighter first and, of equal ones, the later, because buds are taken from the end. */
static int compare_buds(const void *left, const void *right)
{
	const struct bud *a = left, *b = right;

	return a->order != b->order ? COMPARE(a->order, b->order) : COMPARE(b->first, a->first);
}

static uint64_t call_of(const struct growth *w, uint32_t caller, uint32_t callee)
{
	const struct graph *g = w->g;
	uint32_t added = w->options->walk == BRANCH_CALLERS ? caller : callee;
	uint32_t name = graph_function_name(g, graph_frame_function(g, graph_node_frame(g, added)));
	uint32_t line;
	bool inlined;

	if (w->options->merge_lines || caller == 0)
		return pair_of(name, 0);
	line = graph_frame(g, graph_node_frame(g, caller)).line;
	inlined = graph_frame(g, graph_node_frame(g, callee)).flags & FRAME_INLINED;
	return pair_of(name, MIN(line, INT32_MAX) << 1 | inlined);
}

static struct bud weigh(const struct growth *w, size_t first, size_t end, uint32_t depth)
{
	uint64_t call = first < end ? w->places.at[first].call : 0, total = 0, self = 0;
	uint32_t covered_to = 0, column = w->options->column;

	for (size_t i = first; i < end; i++) {
		uint32_t node = w->places.at[i].last;

		self += (uint64_t)graph_node_self(w->g, column, node);
		if (node < covered_to)
			continue;
		covered_to = graph_node_end(w->g, node);
		total += (uint64_t)graph_nodes_weight(w->g, column, node, covered_to);
	}
	return (struct bud){ magnitude_of((int64_t)total),
			     { (int64_t)total, (int64_t)self, depth, pair_high(call),
			       pair_low(call) >> 1, call & 1 },
			     first,
			     end,
			     w->places.len };
}

static int add_callers(struct growth *w, const struct bud *bud, struct diag *diag)
{
	for (size_t i = bud->first; i < bud->end; i++) {
		struct place place = w->places.at[i];
		uint32_t caller = graph_node_parent(w->g, place.first);

		if (caller == 0)
			continue;
		place = (struct place){ call_of(w, caller, place.first), caller, place.last };
		if (vec_push(&w->places, place, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_callees(struct growth *w, const struct bud *bud, struct diag *diag)
{
	size_t start = w->places.len;

	for (size_t i = bud->first; i < bud->end; i++) {
		uint32_t node = w->places.at[i].last, end = graph_node_end(w->g, node);

		for (uint32_t child = node + 1; child < end; child = graph_node_end(w->g, child))
			if (vec_push(&w->places, ((struct place){ child, node, child }), diag) < 0)
				return -1;
	}
	/* Only a forged file gives a node several parents, which could multiply without end. */
	if (w->places.len - start >= w->g->node_count)
		return diag_file(diag, w->g->name, "the nodes do not form a tree");
	/* Under recursion the children of one place lie between those of another. */
	if (sort_by_key(w->places.at + start, w->places.len - start, sizeof *w->places.at, diag) <
	    0)
		return -1;
	for (size_t i = start; i < w->places.len; i++)
		w->places.at[i].call = call_of(w, w->places.at[i].first, w->places.at[i].last);
	return 0;
}

static int add_buds(struct growth *w, const struct bud *from, struct diag *diag)
{
	size_t start = w->places.len, base = w->buds.len, count, width = w->options->max_width;

	if ((w->options->walk == BRANCH_CALLERS ? add_callers : add_callees)(w, from, diag) < 0 ||
	    sort_by_key(w->places.at + start, w->places.len - start, sizeof *w->places.at, diag) <
		    0)
		return -1;
	for (size_t first = start, end = start; first < w->places.len; first = end) {
		struct bud bud;

		while (end < w->places.len && w->places.at[end].call == w->places.at[first].call)
			end++;
		bud = weigh(w, first, end, from->branch.depth + 1);
		if (bud.order == 0)
			continue;
		if ((double)bud.order < w->least)
			w->out->left_out++;
		else if (vec_push(&w->buds, bud, diag) < 0)
			return -1;
	}
	count = w->buds.len - base;
	qsort(w->buds.at + base, count, sizeof *w->buds.at, compare_buds);
	if (width > 0 && count > width) {
		memmove(w->buds.at + base, w->buds.at + w->buds.len - width,
			width * sizeof *w->buds.at);
		w->buds.len = base + width;
		w->out->left_out += count - width;
	}
	return 0;
}

static int place_trunk(struct growth *w, const struct path_nodes *trunk, struct diag *diag)
{
	uint32_t covered_to = 0;

	if (vec_reserve(&w->places, trunk ? trunk->last.len : 1, diag) < 0)
		return -1;
	if (!trunk)
		w->places.at[w->places.len++] = (struct place){ 0 };
	for (size_t i = 0; trunk && i < trunk->last.len; i++) {
		uint32_t last = trunk->last.at[i], first = last;

		if (w->options->walk == BRANCH_TREE && last < covered_to)
			continue;
		covered_to = graph_node_end(w->g, last);
		for (size_t step = 1; step < trunk->length; step++)
			first = graph_node_parent(w->g, first);
		w->places.at[w->places.len++] = (struct place){ 0, first, last };
	}
	return 0;
}

static int grow(struct growth *w, const struct path_nodes *trunk, struct diag *diag)
{
	if (place_trunk(w, trunk, diag) < 0 ||
	    vec_push(&w->buds, weigh(w, 0, w->places.len, 0), diag) < 0)
		return -1;
	w->least = graph_share_of(w->options->min_share, w->buds.at[0].order);
	while (w->buds.len > 0) {
		struct bud bud = w->buds.at[--w->buds.len];

		w->places.len = bud.kept;
		if (vec_push(&w->out->list, bud.branch, diag) < 0)
			return -1;
		if ((w->options->max_depth == 0 || bud.branch.depth < w->options->max_depth) &&
		    add_buds(w, &bud, diag) < 0)
			return -1;
	}
	return 0;
}

int branches_grow(const struct graph *g, const struct path_nodes *trunk,
		  const struct branch_options *options, struct branches *out, struct diag *diag)
{
	struct growth w = { .g = g, .options = options, .out = out };
	int rc = grow(&w, trunk, diag);

	vec_free(&w.places);
	vec_free(&w.buds);
	return rc;
}
