#include "graph/matcher.h"

#include "base/sort.h"

/* Past this, what was remembered is dropped. */
#define CACHE_BYTES ((size_t)256 << 20)
#define CACHE_BYTES_PER_NODE 64

/* The set of the path with no frames yet, from which the index is used. */
enum { SET_START = 0, SET_EMPTY = 1, FIRST_FOUND_SET = 2 };

/* One place where the frames so far occur. */
struct match {
	uint32_t frame; /* of the first node */
	uint32_t first, last;
};

struct match_set {
	struct match *matches;
	struct match
		*callers; /* each match grown by its parent, sorted by frame; NULL until needed */
	uint32_t count, caller_count;
	int64_t weight;
	bool weighed, sampled;
};

static int reserve_keys(struct matcher *m, size_t count, struct diag *diag)
{
	m->keys.len = 0;
	return vec_reserve(&m->keys, count, diag);
}

static int matches_from_index(struct matcher *m, const struct path_step *step,
			      struct match_set *out, struct diag *diag)
{
	const struct graph *g = m->graph;

	m->keys.len = 0;
	for (uint32_t i = 0; i < step->range_count; i++) {
		uint32_t end = graph_index_start(g, step->ranges[i].end);

		for (uint32_t at = graph_index_start(g, step->ranges[i].first);
		     at < end && m->keys.len < g->node_count; at++)
			if (vec_push(&m->keys, graph_index_node(g, at), diag) < 0)
				return -1;
	}
	out->count = (uint32_t)m->keys.len;
	out->matches = arena_array(&m->arena, out->count, sizeof *out->matches, diag);
	if (!out->matches || sort_u64(m->keys.at, out->count, 0, &m->scratch, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < out->count; i++)
		out->matches[i] =
			(struct match){ 0, (uint32_t)m->keys.at[i], (uint32_t)m->keys.at[i] };
	return 0;
}

static int group_by_caller(struct matcher *m, struct match_set *set, struct diag *diag)
{
	const struct graph *g = m->graph;
	struct match *callers;
	uint32_t count = 0;

	if (reserve_keys(m, set->count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < set->count; i++) {
		uint32_t parent = graph_node_parent(g, set->matches[i].first);

		if (parent != 0)
			m->keys.at[count++] = pair_of(graph_node_frame(g, parent), i);
	}
	callers = arena_array(&m->arena, count, sizeof *callers, diag);
	if (!callers || sort_u64(m->keys.at, count, 32, &m->scratch, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < count; i++) {
		const struct match *match = &set->matches[pair_low(m->keys.at[i])];

		callers[i] = (struct match){ pair_high(m->keys.at[i]),
					     graph_node_parent(g, match->first), match->last };
	}
	set->callers = callers;
	set->caller_count = count;
	return 0;
}

static uint32_t callers_below(const struct match_set *set, uint32_t frame)
{
	uint32_t first = 0, count = set->caller_count;

	for (; count > 1; count -= count / 2)
		first += set->callers[first + count / 2 - 1].frame < frame ? count / 2 : 0;
	return first + (count == 1 && set->callers[first].frame < frame);
}

static int matches_from_callers(struct matcher *m, struct match_set *set,
				const struct path_step *step, struct match_set *out,
				struct diag *diag)
{
	if (!set->callers && group_by_caller(m, set, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < step->range_count; i++) {
		uint32_t first = callers_below(set, step->ranges[i].first);

		out->matches = set->callers + first;
		out->count += callers_below(set, step->ranges[i].end) - first;
	}
	if (step->range_count == 1)
		return 0;
	out->matches = arena_array(&m->arena, out->count, sizeof *out->matches, diag);
	if (!out->matches)
		return -1;
	for (uint32_t i = 0, filled = 0; i < step->range_count; i++) {
		uint32_t first = callers_below(set, step->ranges[i].first);
		uint32_t count = callers_below(set, step->ranges[i].end) - first;

		memcpy(out->matches + filled, set->callers + first, count * sizeof *out->matches);
		filled += count;
	}
	return 0;
}

/* Drops all sets but *kept, which gets a new id and copies its matches. */
static int forget_all_but(struct matcher *m, uint32_t *kept, struct diag *diag)
{
	struct match_set set = { .count = m->sets.at[*kept].count };
	struct arena fresh = { 0 };

	set.matches = arena_array(&fresh, set.count, sizeof *set.matches, diag);
	if (!set.matches)
		return -1;
	if (set.count > 0)
		memcpy(set.matches, m->sets.at[*kept].matches, set.count * sizeof *set.matches);
	arena_free(&m->arena);
	m->arena = fresh;
	map_free(&m->extensions);
	m->sets.len = FIRST_FOUND_SET;
	if (*kept < FIRST_FOUND_SET)
		return 0;
	*kept = FIRST_FOUND_SET;
	return vec_push(&m->sets, set, diag);
}

static bool cache_is_full(const struct matcher *m)
{
	size_t used = m->arena.size + m->sets.len * sizeof *m->sets.at +
		      m->extensions.mask * sizeof *m->extensions.slots;

	return used > m->cache_limit;
}

/* Replaces *id with the set of the path that has `step` in front. */
static int extend(struct matcher *m, uint32_t *id, const struct path_step *step, struct diag *diag)
{
	struct match_set found = { 0 };
	uint64_t key;

	if (cache_is_full(m) && forget_all_but(m, id, diag) < 0)
		return -1;
	key = pair_of(*id, step->id);
	if ((*id == SET_START ? matches_from_index(m, step, &found, diag)
			      : matches_from_callers(m, &m->sets.at[*id], step, &found, diag)) < 0)
		return -1;
	*id = found.count > 0 ? (uint32_t)m->sets.len : SET_EMPTY;
	if (found.count > 0 && vec_push(&m->sets, found, diag) < 0)
		return -1;
	return map_put(&m->extensions, key, *id, diag);
}

static bool any_value(const struct graph_column *column, uint32_t first, uint32_t end)
{
	for (uint32_t stack = first; stack < end; stack++)
		if (graph_stacks_weight(column, stack, stack + 1) != 0)
			return true;
	return false;
}

/* Under recursion one match lies below another, whose weight already holds its samples. */
static int weigh_set(struct matcher *m, struct match_set *set, struct diag *diag)
{
	const struct graph *g = m->graph;
	const struct graph_column *column = &g->columns[m->column];
	uint32_t covered_to = 0;
	uint64_t sum = 0;

	if (reserve_keys(m, set->count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < set->count; i++)
		m->keys.at[i] = set->matches[i].last;
	if (sort_u64(m->keys.at, set->count, 0, &m->scratch, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < set->count; i++) {
		uint32_t node = (uint32_t)m->keys.at[i], first, end;

		if (node < covered_to)
			continue;
		covered_to = graph_node_end(g, node);
		first = graph_stacks_before(g, node);
		end = graph_stacks_before(g, covered_to);
		sum += (uint64_t)graph_stacks_weight(column, first, end);
		set->sampled = set->sampled || any_value(column, first, end);
	}
	set->weight = (int64_t)sum;
	set->weighed = true;
	return 0;
}

int matcher_weigh(struct matcher *m, const struct path_step *steps, size_t count,
		  struct path_weight *out, struct diag *diag)
{
	uint32_t id = SET_START;
	struct match_set *set;

	if (m->sets.len == 0 && vec_resize(&m->sets, FIRST_FOUND_SET, diag) < 0)
		return -1;
	if (m->cache_limit == 0)
		m->cache_limit =
			MAX(CACHE_BYTES, (size_t)m->graph->node_count * CACHE_BYTES_PER_NODE);
	while (count-- > 0 && id != SET_EMPTY) {
		uint32_t known = map_get(&m->extensions, pair_of(id, steps[count].id));

		if (known != NO_ID)
			id = known;
		else if (extend(m, &id, &steps[count], diag) < 0)
			return -1;
	}
	set = &m->sets.at[id];
	if (!set->weighed && weigh_set(m, set, diag) < 0)
		return -1;
	*out = (struct path_weight){ set->weight, set->sampled };
	return 0;
}

void matcher_free(struct matcher *m)
{
	vec_free(&m->sets);
	map_free(&m->extensions);
	arena_free(&m->arena);
	vec_free(&m->keys);
	vec_free(&m->scratch);
}
