#include "profile/calltree.h"

#include "base/sort.h"

#define MAX_NODES (UINT32_MAX - 64)

/*
 * The new part of a stack becomes a run of consecutive nodes, so most steps down the tree are to
 * the next node, and only the first node of each run needs a place in the hash map.
 */
static int add_run(struct calltree *t, const struct sample *sample, size_t first, struct diag *diag)
{
	uint32_t *path = t->last_path.at;
	uint32_t node = (uint32_t)t->nodes.len;

	if (sample->depth - first > MAX_NODES - node)
		return diag_set(diag, "more than %" PRIu32 " calling contexts", MAX_NODES);
	if (vec_reserve(&t->nodes, sample->depth - first, diag) < 0)
		return -1;
	if (path[first] + 1 != node &&
	    map_put(&t->branches, pair_of(path[first], sample->frames[first]), node, diag) < 0)
		return -1;
	for (size_t i = first; i < sample->depth; i++, node++) {
		t->nodes.at[node] = (struct calltree_node){ sample->frames[i], path[i] };
		path[i + 1] = node;
	}
	t->nodes.len = node;
	return 0;
}

/* Leaves the root and the nodes of the sample's frames in t->last_path. */
static int descend(struct calltree *t, const struct sample *sample, struct diag *diag)
{
	const struct calltree_node *nodes = t->nodes.at;
	size_t count = t->nodes.len, i = sample->shared;
	uint32_t *path, node;

	if (sample->depth >= t->last_path.len &&
	    (sample_check_depth(sample->depth, diag) < 0 ||
	     vec_resize(&t->last_path, sample->depth + 1, diag) < 0))
		return -1;
	path = t->last_path.at;
	for (node = path[i]; i < sample->depth; path[++i] = node) {
		uint32_t frame = sample->frames[i];

		if (node + 1 < count && nodes[node + 1].frame == frame &&
		    nodes[node + 1].parent == node)
			node++;
		else if ((node = map_get(&t->branches, pair_of(node, frame))) == NO_ID)
			return add_run(t, sample, i, diag);
	}
	return 0;
}

static int find_stack(struct calltree *t, uint32_t node, uint32_t *stack, struct diag *diag)
{
	if (node >= t->stack_of.len && vec_resize(&t->stack_of, t->nodes.len, diag) < 0)
		return -1;
	if (t->stack_of.at[node] == 0) {
		if (vec_push(&t->stack_nodes, node, diag) < 0)
			return -1;
		t->stack_of.at[node] = (uint32_t)t->stack_nodes.len;
	}
	*stack = t->stack_of.at[node] - 1;
	return 0;
}

/* While the magnitude fits, so does the sum of any of the column's values. */
static struct calltree_column *grow_magnitude(struct calltree *t, uint32_t id, uint64_t size,
					      struct diag *diag)
{
	struct calltree_column *column;

	if (id >= t->columns.len && vec_resize(&t->columns, (size_t)id + 1, diag) < 0)
		return NULL;
	column = &t->columns.at[id];
	if (size > INT64_MAX - column->magnitude) {
		diag_set(diag, "the sum of the values does not fit in 64 bits");
		return NULL;
	}
	column->magnitude += size;
	return column;
}

static int add_root(struct calltree *t, struct diag *diag)
{
	return t->nodes.len > 0 ? 0 : vec_resize(&t->nodes, 1, diag);
}

int calltree_add_sample(struct calltree *t, const struct sample *sample, struct diag *diag)
{
	uint32_t stack;

	if (add_root(t, diag) < 0 || descend(t, sample, diag) < 0 ||
	    find_stack(t, t->last_path.at[sample->depth], &stack, diag) < 0)
		return -1;
	for (size_t i = 0; i < sample->value_count; i++) {
		struct sample_value v = sample->values[i];
		struct calltree_column *column =
			grow_magnitude(t, v.column, magnitude_of(v.value), diag);

		if (!column || (stack >= column->values.len &&
				vec_resize(&column->values, (size_t)stack + 1, diag) < 0))
			return -1;
		column->values.at[stack] += v.value;
	}
	return 0;
}

static int compare_periods(const struct profile *p, const struct recording *a,
			   const struct recording *b)
{
	int order = profile_compare_columns(p, &a->period_type, &b->period_type);

	return order != 0 ? order : COMPARE(a->period, b->period);
}

int calltree_end_input(struct calltree *t, const struct profile *p,
		       const struct recording *recording, struct diag *diag)
{
	struct recording *all = &t->facts;

	for (size_t i = 0; i < recording->column_count; i++) {
		const struct recording_column *given = &recording->columns[i];
		struct calltree_column *column =
			grow_magnitude(t, given->column, given->cancelled, diag);

		if (!column)
			return -1;
		column->inputs++;
		column->is_default |= given->is_default;
	}
	if (recording->start_ns != 0 && (all->start_ns == 0 || recording->start_ns < all->start_ns))
		all->start_ns = recording->start_ns;
	if (t->inputs++ == 0 || compare_periods(p, recording, all) > 0) {
		all->period_type = recording->period_type;
		all->period = recording->period;
	}
	if (__builtin_add_overflow(all->duration_ns, recording->duration_ns, &all->duration_ns) ||
	    __builtin_add_overflow(all->cut_short, recording->cut_short, &all->cut_short) ||
	    __builtin_add_overflow(all->lost, recording->lost, &all->lost))
		return diag_set(diag, "the sum of the durations or counts does not fit in 64 bits");
	return add_root(t, diag);
}

void calltree_seal(struct calltree *t)
{
	map_free(&t->branches);
	vec_free(&t->last_path);
	vec_free(&t->stack_of);
}

void calltree_free(struct calltree *t)
{
	calltree_seal(t);
	for (size_t i = 0; i < t->columns.len; i++)
		vec_free(&t->columns.at[i].values);
	vec_free(&t->columns);
	vec_free(&t->stack_nodes);
	vec_free(&t->nodes);
}
