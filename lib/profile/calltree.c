#include "profile/calltree.h"

#include "base/simd.h"
#include "base/sort.h"

#define MAX_NODES (UINT32_MAX - 64)

enum { BATCH = 32, STRIDE = SIMD_WIDTH / sizeof(uint32_t) * 2 };

/* A sample on its way down the tree. */
struct calltree_walk {
	uint32_t node;
	uint32_t next, end; /* in pending_frames: those below the node */
	uint32_t values_end;
};

/* Lets `count` more items be written, and STRIDE more be read, which are set to `padding`. */
static int reserve_padded(u32_vec *v, size_t count, uint32_t padding, struct diag *diag)
{
	if (vec_reserve(v, count + STRIDE, diag) < 0)
		return -1;
	for (size_t i = 0; i < STRIDE; i++)
		v->at[v->len + count + i] = padding;
	return 0;
}

/*
 * The new part of a stack becomes a run of consecutive nodes, so most steps down the tree are to
 * the next node, and only the first node of each run needs a place in the hash map.
 */
static int add_run(struct calltree *t, struct calltree_walk *w, struct diag *diag)
{
	const uint32_t *frames = t->pending_frames.at;
	uint32_t first = (uint32_t)t->parents.len, node = first, count = w->end - w->next;
	bool is_branch = w->node + 1 != first;

	if (count > MAX_NODES - first)
		return diag_set(diag, "more than %" PRIu32 " calling contexts", MAX_NODES);
	if (vec_reserve(&t->parents, count, diag) < 0 ||
	    reserve_padded(&t->marked_frames, count, CALLTREE_BRANCH, diag) < 0 ||
	    (is_branch &&
	     map_put(&t->branches, pair_of(w->node, frames[w->next]), first, diag) < 0))
		return -1;
	for (; w->next < w->end; w->node = node++) {
		t->marked_frames.at[node] = frames[w->next++];
		t->parents.at[node] = w->node;
	}
	t->marked_frames.at[first] |= is_branch ? CALLTREE_BRANCH : 0;
	t->marked_frames.len = t->parents.len = node;
	return 0;
}

/* Returns true if frames remain. The mark on the start of the next run stops the comparison. */
static inline bool follow_run(const struct calltree *t, struct calltree_walk *w)
{
	uint32_t equal;

	do {
		equal = (uint32_t)(simd_equal_prefix(t->marked_frames.at + w->node + 1,
						     t->pending_frames.at + w->next) /
				   sizeof(uint32_t));
		equal = MIN(equal, w->end - w->next);
		w->node += equal;
		w->next += equal;
	} while (equal == STRIDE);
	return w->next < w->end;
}

static inline uint64_t branch_key(const struct calltree *t, const struct calltree_walk *w)
{
	return pair_of(w->node, t->pending_frames.at[w->next]);
}

/* Returns false if there is no such child. */
static inline bool follow_branch(const struct calltree *t, struct calltree_walk *w)
{
	uint32_t child = map_get(&t->branches, branch_key(t, w));

	if (child == NO_ID)
		return false;
	w->node = child;
	w->next++;
	return true;
}

/* In a large tree each step misses the cache, so the walks take turns and wait together. */
static void walk_together(struct calltree *t)
{
	struct calltree_walk *active[BATCH];
	size_t count = t->walks.len, kept;

	for (size_t i = 0; i < count; i++)
		active[i] = &t->walks.at[i];
	while (count > 0) {
		for (size_t i = kept = 0; i < count; i++) {
			if (!follow_run(t, active[i]))
				continue;
			map_prefetch(&t->branches, branch_key(t, active[i]));
			active[kept++] = active[i];
		}
		for (size_t i = count = 0; i < kept; i++) {
			if (!follow_branch(t, active[i]))
				continue;
			__builtin_prefetch(t->marked_frames.at + active[i]->node + 1);
			__builtin_prefetch(t->marked_frames.at + active[i]->node + STRIDE);
			active[count++] = active[i];
		}
	}
}

static int find_stack(struct calltree *t, uint32_t node, uint32_t *stack, struct diag *diag)
{
	if (node >= t->stack_of.len && vec_resize(&t->stack_of, t->parents.len, diag) < 0)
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
	if (t->parents.len > 0)
		return 0;
	if (reserve_padded(&t->marked_frames, 1, CALLTREE_BRANCH, diag) < 0 ||
	    vec_resize(&t->marked_frames, 1, diag) < 0)
		return -1;
	return vec_resize(&t->parents, 1, diag);
}

static int add_values(struct calltree *t, uint32_t node, size_t first, size_t end,
		      struct diag *diag)
{
	uint32_t stack;

	if (find_stack(t, node, &stack, diag) < 0)
		return -1;
	for (size_t i = first; i < end; i++) {
		i64_vec *values = &t->columns.at[t->pending_values.at[i].column].values;

		while (stack >= values->len)
			if (vec_push(values, 0, diag) < 0)
				return -1;
		values->at[stack] += t->pending_values.at[i].value;
	}
	return 0;
}

int calltree_flush(struct calltree *t, struct diag *diag)
{
	if (t->walks.len > 1)
		walk_together(t);
	for (size_t i = 0; i < t->walks.len; i++)
		if (t->walks.at[i].node < t->stack_of.len)
			__builtin_prefetch(&t->stack_of.at[t->walks.at[i].node]);
	for (size_t i = 0; i < t->walks.len; i++) {
		struct calltree_walk *w = &t->walks.at[i];

		/* An earlier walk of the batch may have added what this one lacked. */
		while (follow_run(t, w) && follow_branch(t, w))
			;
		if ((w->next < w->end && add_run(t, w, diag) < 0) ||
		    add_values(t, w->node, i > 0 ? w[-1].values_end : 0, w->values_end, diag) < 0)
			return -1;
		t->last_node = w->node;
	}
	t->walks.len = t->pending_frames.len = t->pending_values.len = 0;
	return 0;
}

/* Where the frames that a sample shares with the one before it lead. */
static int find_start(struct calltree *t, size_t shared, uint32_t *node, struct diag *diag)
{
	*node = 0;
	if (shared == 0)
		return 0;
	if (calltree_flush(t, diag) < 0)
		return -1;
	*node = t->last_node;
	for (size_t depth = t->last_depth; depth > shared; depth--)
		*node = t->parents.at[*node];
	return 0;
}

int calltree_add_sample(struct calltree *t, const struct sample *sample, struct diag *diag)
{
	size_t own = sample->depth - sample->shared;
	struct calltree_walk w;

	if (sample_check_depth(sample->depth, diag) < 0 || add_root(t, diag) < 0 ||
	    find_start(t, sample->shared, &w.node, diag) < 0 ||
	    reserve_padded(&t->pending_frames, own, 0, diag) < 0)
		return -1;
	for (size_t i = 0; i < sample->value_count; i++) {
		struct sample_value v = sample->values[i];

		if (!grow_magnitude(t, v.column, magnitude_of(v.value), diag) ||
		    vec_push(&t->pending_values, v, diag) < 0)
			return -1;
	}
	w.next = (uint32_t)t->pending_frames.len;
	w.end = (uint32_t)(t->pending_frames.len += own);
	w.values_end = (uint32_t)t->pending_values.len;
	if (own > 0)
		memcpy(t->pending_frames.at + w.next, sample->frames + sample->shared,
		       own * sizeof *sample->frames);
	t->last_depth = sample->depth;
	if (vec_push(&t->walks, w, diag) < 0)
		return -1;
	return t->walks.len == BATCH ? calltree_flush(t, diag) : 0;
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
	    __builtin_add_overflow(all->lost, recording->lost, &all->lost) ||
	    __builtin_add_overflow(all->pruned, recording->pruned, &all->pruned))
		return diag_set(diag, "the sum of the durations or counts does not fit in 64 bits");
	return add_root(t, diag) < 0 ? -1 : calltree_flush(t, diag);
}

void calltree_seal(struct calltree *t)
{
	map_free(&t->branches);
	vec_free(&t->walks);
	vec_free(&t->pending_frames);
	vec_free(&t->pending_values);
	vec_free(&t->stack_of);
}

void calltree_free(struct calltree *t)
{
	calltree_seal(t);
	for (size_t i = 0; i < t->columns.len; i++)
		vec_free(&t->columns.at[i].values);
	vec_free(&t->columns);
	vec_free(&t->stack_nodes);
	vec_free(&t->parents);
	vec_free(&t->marked_frames);
}
