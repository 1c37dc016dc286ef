#include "graph/layout.h"

#include "base/sort.h"

bool layout_keeps_stack(const struct layout *l, uint32_t stack)
{
	for (size_t i = 0; i < l->columns->len; i++)
		if (calltree_value(&l->tree->columns.at[l->columns->at[i]], stack) != 0)
			return true;
	return false;
}

static void measure_subtrees(struct layout *l)
{
	const struct calltree *tree = l->tree;

	l->size[0] = 1;
	for (uint32_t stack = 0; stack < tree->stack_nodes.len; stack++)
		if (layout_keeps_stack(l, stack))
			l->size[tree->stack_nodes.at[stack]] = 1;
	for (size_t n = tree->parents.len - 1; n > 0; n--) {
		uint32_t parent = tree->parents.at[n];

		if (l->size[n] == 0)
			continue;
		l->size[parent] = MAX(l->size[parent], 1) + l->size[n];
		l->ranking.frames.rank[calltree_frame(tree, n)] = 1;
	}
	l->node_count = l->size[0];
}

static void mark_column_names(struct layout *l, const struct column *column)
{
	l->ranking.strings.rank[column->type] = 1;
	l->ranking.strings.rank[column->unit] = 1;
}

/* Leaves in l->position how many nodes the earlier siblings of each node and theirs are. */
static int order_siblings(struct layout *l, struct diag *diag)
{
	const uint32_t *parents = l->tree->parents.at;
	/* Each kept stack adds at most two nodes that have siblings. */
	size_t most = MIN(l->node_count, 2 * l->tree->stack_nodes.len) + 1, count = 0;
	uint64_t *keys = arena_array(&l->arena, most, sizeof *keys, diag);
	uint32_t *placed = l->scratch;
	u64_vec scratch = { 0 };
	int rc;

	if (!keys)
		return -1;
	for (uint32_t n = 1; n < l->tree->parents.len; n++) {
		keys[count] = pair_of(l->ranking.frames.rank[calltree_frame(l->tree, n)], n);
		count += l->size[n] != 0 && l->size[n] + 1 != l->size[parents[n]];
	}
	rc = sort_u64(keys, count, 32, &scratch, diag);
	vec_free(&scratch);
	for (size_t i = 0; i < count; i++) {
		uint32_t n = pair_low(keys[i]);

		l->position[n] = placed[parents[n]];
		placed[parents[n]] += l->size[n];
	}
	return rc;
}

int layout_compute(struct layout *l, struct diag *diag)
{
	size_t count = l->tree->parents.len;

	l->size = arena_zeroed(&l->arena, 3 * count, sizeof *l->size, diag);
	if (!l->size || ranking_init(&l->ranking, l->profile, &l->arena, diag) < 0)
		return -1;
	l->position = l->size + count;
	l->scratch = l->position + count;
	measure_subtrees(l);
	mark_column_names(l, &l->tree->facts.period_type);
	for (size_t i = 0; i < l->columns->len; i++)
		mark_column_names(l, profile_column(l->profile, l->columns->at[i]));
	if (ranking_sort(&l->ranking, l->profile, &l->arena, diag) < 0 ||
	    order_siblings(l, diag) < 0)
		return -1;
	for (size_t n = 1; n < count; n++)
		l->position[n] += l->position[l->tree->parents.at[n]] + 1;
	return 0;
}
