#include "graph/branches.h"

#include "base/sort.h"
#include "graph/totals.h"

/* One place where a branch is in the graph. */
struct occurrence {
	uint64_t call; /* the name, the line and whether it is inlined */
	uint32_t first, last;
};

/* A branch that is yet to be listed. */
struct bud {
	uint64_t order;
	struct branch branch;
	size_t first, end; /* its occurrences, in the order of their last nodes */
};

struct growth {
	const struct graph *g;
	const struct branch_options *options;
	double least;
	VEC(struct bud) buds;
	VEC(struct occurrence) waiting; /* those of the buds, in their order */
	VEC(struct occurrence) fresh;	/* those of the buds that are being made */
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
	uint64_t call = first < end ? w->fresh.at[first].call : 0, total = 0, self = 0;
	uint32_t covered_to = 0, column = w->options->column;

	for (size_t i = first; i < end; i++) {
		uint32_t node = w->fresh.at[i].last;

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
			     end };
}

static int add_callers(struct growth *w, const struct bud *bud, struct diag *diag)
{
	for (size_t i = bud->first; i < bud->end; i++) {
		struct occurrence at = w->waiting.at[i];
		uint32_t caller = graph_node_parent(w->g, at.first);

		if (caller == 0)
			continue;
		at = (struct occurrence){ call_of(w, caller, at.first), caller, at.last };
		if (vec_push(&w->fresh, at, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_callees(struct growth *w, const struct bud *bud, struct diag *diag)
{
	for (size_t i = bud->first; i < bud->end; i++) {
		uint32_t node = w->waiting.at[i].last, end = graph_node_end(w->g, node);

		for (uint32_t child = node + 1; child < end; child = graph_node_end(w->g, child))
			if (vec_push(&w->fresh, ((struct occurrence){ child, node, child }), diag) <
			    0)
				return -1;
		/* Only a forged file gives a node several parents, which could multiply. */
		if (w->fresh.len >= w->g->node_count)
			return diag_file(diag, w->g->name, "the nodes do not form a tree");
	}
	/* Under recursion the children of one node lie between those of another. */
	if (vec_sort_by_key(&w->fresh, diag) < 0)
		return -1;
	for (size_t i = 0; i < w->fresh.len; i++)
		w->fresh.at[i].call = call_of(w, w->fresh.at[i].first, w->fresh.at[i].last);
	return 0;
}

/* Adds the buds of the fresh occurrences that are heavy enough, the heaviest last. */
static int choose_buds(struct growth *w, uint32_t depth, struct diag *diag)
{
	size_t base = w->buds.len, count, width = w->options->max_width;

	for (size_t first = 0, end = 0; first < w->fresh.len; first = end) {
		struct bud bud;

		while (end < w->fresh.len && w->fresh.at[end].call == w->fresh.at[first].call)
			end++;
		bud = weigh(w, first, end, depth);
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

/* The buds from `base` on are new. Only what they need is kept, or recursion would pile it up. */
static int keep_occurrences(struct growth *w, size_t base, struct diag *diag)
{
	w->waiting.len = base > 0 ? w->buds.at[base - 1].end : 0;
	if (vec_reserve(&w->waiting, w->fresh.len, diag) < 0)
		return -1;
	for (struct bud *bud = w->buds.at + base; bud < w->buds.at + w->buds.len; bud++) {
		size_t count = bud->end - bud->first;

		memcpy(w->waiting.at + w->waiting.len, w->fresh.at + bud->first,
		       count * sizeof *w->fresh.at);
		bud->first = w->waiting.len;
		bud->end = w->waiting.len += count;
	}
	return 0;
}

static int add_buds(struct growth *w, const struct bud *from, struct diag *diag)
{
	size_t base = w->buds.len;

	w->fresh.len = 0;
	if ((w->options->walk == BRANCH_CALLERS ? add_callers : add_callees)(w, from, diag) < 0 ||
	    vec_sort_by_key(&w->fresh, diag) < 0 ||
	    choose_buds(w, from->branch.depth + 1, diag) < 0)
		return -1;
	return keep_occurrences(w, base, diag);
}

static int add_trunk(struct growth *w, const struct path_nodes *trunk, struct diag *diag)
{
	uint32_t covered_to = 0;

	if (vec_reserve(&w->fresh, trunk ? trunk->last.len : 1, diag) < 0)
		return -1;
	if (!trunk)
		w->fresh.at[w->fresh.len++] = (struct occurrence){ 0 };
	for (size_t i = 0; trunk && i < trunk->last.len; i++) {
		uint32_t last = trunk->last.at[i], first = last;

		if (w->options->walk == BRANCH_TREE && last < covered_to)
			continue;
		covered_to = graph_node_end(w->g, last);
		for (size_t step = 1; step < trunk->length; step++)
			first = graph_node_parent(w->g, first);
		w->fresh.at[w->fresh.len++] = (struct occurrence){ 0, first, last };
	}
	if (vec_push(&w->buds, weigh(w, 0, w->fresh.len, 0), diag) < 0)
		return -1;
	return keep_occurrences(w, 0, diag);
}

static int grow(struct growth *w, const struct path_nodes *trunk, struct diag *diag)
{
	if (add_trunk(w, trunk, diag) < 0)
		return -1;
	w->least = graph_share_of(w->options->min_share, w->buds.at[0].order);
	while (w->buds.len > 0) {
		struct bud bud = w->buds.at[--w->buds.len];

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

	vec_free(&w.waiting);
	vec_free(&w.fresh);
	vec_free(&w.buds);
	return rc;
}
