#include "layout.h"

#include "base/sort.h"

struct builder {
	const struct stacks *stacks;
	const double *total;
	double least;
	u64_vec edges;		 /* pairs of parent and child, sorted */
	VEC(struct box) waiting; /* the last is the next to be placed */
};

/* A chart keeps the narrow callees of a wide frame, since they move those after them. */
static int find_edges(struct builder *b, struct layout *l, struct diag *diag)
{
	const u32_vec *parents = &b->stacks->tree.parents;
	u64_vec scratch = { 0 };
	int rc;

	for (uint32_t node = 1; node < parents->len; node++) {
		if (b->total[node] <= 0)
			continue;
		if (b->total[node] < b->least) {
			l->is_partial |= stacks_name(b->stacks, node) != NAME_OF_GAP;
			if (!b->stacks->in_order || b->total[parents->at[node]] < b->least)
				continue;
		}
		if (vec_push(&b->edges, pair_of(parents->at[node], node), diag) < 0)
			return -1;
	}
	rc = sort_u64(b->edges.at, b->edges.len, 32, &scratch, diag);
	vec_free(&scratch);
	return rc;
}

static int compare_names(const void *a, const void *b, void *context)
{
	const struct stacks *s = context;

	return span_compare(
		profile_string(&s->profile, stacks_name(s, pair_low(*(const uint64_t *)a))),
		profile_string(&s->profile, stacks_name(s, pair_low(*(const uint64_t *)b))));
}

static int queue_children(struct builder *b, struct box parent, struct diag *diag)
{
	size_t first = lower_bound_u64(b->edges.at, b->edges.len, pair_of(parent.node, 0));
	size_t end = first;
	double right = parent.start;

	for (; end < b->edges.len && pair_high(b->edges.at[end]) == parent.node; end++)
		right += b->total[pair_low(b->edges.at[end])];
	if (!b->stacks->in_order && end - first > 1)
		qsort_r(b->edges.at + first, end - first, sizeof *b->edges.at, compare_names,
			(void *)b->stacks);
	while (end > first) {
		struct box child = { pair_low(b->edges.at[--end]), parent.depth + 1, 0 };

		right -= b->total[child.node];
		child.start = MAX(right, parent.start);
		if (b->total[child.node] >= b->least &&
		    stacks_name(b->stacks, child.node) != NAME_OF_GAP &&
		    vec_push(&b->waiting, child, diag) < 0)
			return -1;
	}
	return 0;
}

int layout_build(struct layout *l, const struct stacks *s, const struct weights *w, double least,
		 struct diag *diag)
{
	struct builder b = { .stacks = s, .total = w->total.at, .least = least };
	int rc = find_edges(&b, l, diag);

	if (rc == 0)
		rc = vec_resize(&b.waiting, 1, diag);
	while (rc == 0 && b.waiting.len > 0) {
		struct box box = b.waiting.at[--b.waiting.len];

		l->max_depth = MAX(l->max_depth, box.depth);
		rc = vec_push(&l->boxes, box, diag) < 0 ? -1 : queue_children(&b, box, diag);
	}
	vec_free(&b.edges);
	vec_free(&b.waiting);
	return rc;
}

void layout_free(struct layout *l)
{
	vec_free(&l->boxes);
}
