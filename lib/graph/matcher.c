#include "graph/matcher.h"

#include "base/sort.h"

/* Past this, what was remembered is dropped. */
#define CACHE_BYTES ((size_t)256 << 20)
#define CACHE_BYTES_PER_NODE 64

/* The set of the path with no frames yet, from which the index is used. */
enum { SET_START = 0, FIRST_FOUND_SET = 1 };

/* So few matches are quicker to follow through the tree each time than to remember. */
enum { FEW_MATCHES = 6 };

/* One place where the frames so far occur. */
struct match {
	uint32_t node;			 /* of the first frame */
	uint32_t first_stack, end_stack; /* those that pass through the last */
};

struct match_set {
	struct match *matches;
	/* Both NULL until needed: each match grown by its parent, sorted by that one's frame; */
	struct match *callers;
	/* and pairs of each frame there and where it starts, then NO_ID and the end. */
	uint64_t *groups;
	uint32_t count, group_count;
	int64_t weight;
	bool weighed, sampled;
};

static int reserve_keys(struct matcher *m, size_t count, struct diag *diag)
{
	m->keys.len = 0;
	return vec_reserve(&m->keys, count, diag);
}

/* Leaves the nodes of the step's frames in m->keys, in order. */
static int list_nodes(struct matcher *m, const struct path_step *step, struct diag *diag)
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
	return sort_u64(m->keys.at, m->keys.len, 0, &m->scratch, diag);
}

static int matches_from_index(struct matcher *m, const struct path_step *step,
			      struct match_set *out, struct diag *diag)
{
	const struct graph *g = m->graph;

	if (list_nodes(m, step, diag) < 0)
		return -1;
	out->count = (uint32_t)m->keys.len;
	out->matches = arena_array(&m->arena, out->count, sizeof *out->matches, diag);
	if (!out->matches)
		return -1;
	for (uint32_t i = 0; i < out->count; i++) {
		uint32_t node = (uint32_t)m->keys.at[i];

		if (i + GRAPH_LOOKAHEAD < out->count)
			graph_node_prefetch(g, (uint32_t)m->keys.at[i + GRAPH_LOOKAHEAD]);
		out->matches[i] = (struct match){ node, graph_stacks_before(g, node),
						  graph_stacks_before(g, graph_node_end(g, node)) };
	}
	return 0;
}

/*
 * m->keys has the frame of each of the callers. Frames are few beside matches, so a search of
 * their list stays in the cache.
 */
static int list_groups(struct matcher *m, struct match_set *set, uint32_t count, struct diag *diag)
{
	uint64_t *keys = m->keys.at;
	uint32_t groups = 0;

	for (uint32_t i = 0; i < count; i++)
		if (groups == 0 || pair_high(keys[i]) != pair_high(keys[groups - 1]))
			keys[groups++] = pair_of(pair_high(keys[i]), i);
	keys[groups] = pair_of(NO_ID, count);
	set->groups = arena_array(&m->arena, (size_t)groups + 1, sizeof *set->groups, diag);
	if (!set->groups)
		return -1;
	memcpy(set->groups, keys, ((size_t)groups + 1) * sizeof *set->groups);
	set->group_count = groups;
	return 0;
}

PREFETCHER expect_callers(const struct graph *g, const struct match *matches, uint32_t first,
			  uint32_t end)
{
	for (uint32_t i = first; i < end; i++)
		graph_caller_prefetch(g, matches[i].node);
}

static int group_by_caller(struct matcher *m, struct match_set *set, struct diag *diag)
{
	const struct graph *g = m->graph;
	const struct match *matches = set->matches;
	uint32_t count = 0;

	if (reserve_keys(m, (size_t)set->count + 1, diag) < 0 ||
	    vec_reserve(&m->parents, set->count, diag) < 0)
		return -1;
	expect_callers(g, matches, 0, MIN(set->count, GRAPH_LOOKAHEAD));
	for (uint32_t i = 0; i < set->count; i++) {
		if (i + GRAPH_LOOKAHEAD < set->count)
			graph_caller_prefetch(g, matches[i + GRAPH_LOOKAHEAD].node);
		m->parents.at[i] = graph_node_parent(g, matches[i].node);
	}
	for (uint32_t i = 0; i < set->count; i++)
		if (m->parents.at[i] != 0)
			m->keys.at[count++] = pair_of(graph_node_frame(g, m->parents.at[i]), i);
	set->callers = arena_array(&m->arena, count, sizeof *set->callers, diag);
	if (!set->callers || sort_u64(m->keys.at, count, 32, &m->scratch, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t from = pair_low(m->keys.at[i]);

		set->callers[i] = (struct match){ m->parents.at[from], matches[from].first_stack,
						  matches[from].end_stack };
	}
	return list_groups(m, set, count, diag);
}

static uint32_t callers_below(const struct match_set *set, uint32_t frame)
{
	return pair_low(
		set->groups[lower_bound_u64(set->groups, set->group_count, pair_of(frame, 0))]);
}

static int matches_from_callers(struct matcher *m, struct match_set *set,
				const struct path_step *step, struct match_set *out,
				struct diag *diag)
{
	if (!set->groups && group_by_caller(m, set, diag) < 0)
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

/*
 * Finds the set of the path that has `step` in front of that of set *id. Returns 1 with *id
 * replaced, 0 with a set of few matches in *few, or -1.
 */
static int extend(struct matcher *m, uint32_t *id, const struct path_step *step,
		  struct match_set *few, struct diag *diag)
{
	uint32_t known = map_get(&m->extensions, pair_of(*id, step->id));
	struct match_set found = { 0 };

	if (known == NO_ID) {
		if ((cache_is_full(m) && forget_all_but(m, id, diag) < 0) ||
		    (*id == SET_START
			     ? matches_from_index(m, step, &found, diag)
			     : matches_from_callers(m, &m->sets.at[*id], step, &found, diag)) < 0)
			return -1;
		if (found.count <= FEW_MATCHES && *id != SET_START) {
			*few = found;
			return 0;
		}
		known = (uint32_t)m->sets.len;
		if (vec_push(&m->sets, found, diag) < 0 ||
		    map_put(&m->extensions, pair_of(*id, step->id), known, diag) < 0)
			return -1;
	}
	*id = known;
	return 1;
}

static bool step_matches(const struct path_step *step, uint32_t frame)
{
	for (uint32_t i = 0; i < step->range_count && step->ranges[i].first <= frame; i++)
		if (frame < step->ranges[i].end)
			return true;
	return false;
}

static bool ancestors_fit(const struct graph *g, uint32_t node, const struct path_step *steps,
			  size_t count)
{
	while (count > 0 && (node = graph_node_parent(g, node)) != 0 &&
	       step_matches(&steps[count - 1], graph_node_frame(g, node)))
		count--;
	return count == 0;
}

/* Copies to `kept` the matches whose ancestors fit the steps, and makes them the set's. */
static void follow_few(const struct graph *g, struct match_set *set, const struct path_step *steps,
		       size_t count, struct match *kept)
{
	const struct match *matches = set->matches;

	expect_callers(g, matches, 0, count > 0 ? set->count : 0);
	set->matches = kept;
	for (uint32_t i = 0; i < set->count; i++)
		if (ancestors_fit(g, matches[i].node, steps, count))
			*kept++ = matches[i];
	set->count = (uint32_t)(kept - set->matches);
}

static bool any_value(const struct graph_column *column, uint32_t first, uint32_t end)
{
	for (uint32_t stack = first; stack < end; stack++)
		if (graph_stacks_weight(column, stack, stack + 1) != 0)
			return true;
	return false;
}

/* Under recursion the stacks of one match are among those of another, and count once. */
static int weigh_set(struct matcher *m, struct match_set *set, struct diag *diag)
{
	const struct graph_column *column = &m->graph->columns[m->column];
	uint32_t covered_to = 0;
	uint64_t sum = 0;

	if (reserve_keys(m, set->count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < set->count; i++)
		m->keys.at[i] = pair_of(set->matches[i].first_stack, set->matches[i].end_stack);
	if (sort_u64(m->keys.at, set->count, 32, &m->scratch, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < set->count; i++) {
		uint32_t first = MAX(pair_high(m->keys.at[i]), covered_to),
			 end = pair_low(m->keys.at[i]);

		if (first >= end)
			continue;
		covered_to = end;
		sum += (uint64_t)graph_stacks_weight(column, first, end);
		set->sampled = set->sampled || any_value(column, first, end);
	}
	set->weight = (int64_t)sum;
	set->weighed = true;
	return 0;
}

/* Room for a set that is not remembered. */
struct small_set {
	struct match_set set;
	struct match matches[FEW_MATCHES];
};

/* Returns the matches of a whole path, or NULL with *diag set. */
static struct match_set *find_set(struct matcher *m, const struct path_step *steps, size_t count,
				  struct small_set *few, struct diag *diag)
{
	uint32_t id = SET_START;
	int rc = 1;

	if (m->sets.len == 0 && vec_resize(&m->sets, FIRST_FOUND_SET, diag) < 0)
		return NULL;
	if (m->cache_limit == 0)
		m->cache_limit =
			MAX(CACHE_BYTES, (size_t)m->graph->node_count * CACHE_BYTES_PER_NODE);
	while (rc > 0 && count > 0)
		rc = extend(m, &id, &steps[--count], &few->set, diag);
	if (rc != 0)
		return rc < 0 ? NULL : &m->sets.at[id];
	follow_few(m->graph, &few->set, steps, count, few->matches);
	return &few->set;
}

int matcher_weigh(struct matcher *m, const struct path_step *steps, size_t count,
		  struct path_weight *out, struct diag *diag)
{
	struct small_set few;
	struct match_set *set = find_set(m, steps, count, &few, diag);

	if (!set || (!set->weighed && weigh_set(m, set, diag) < 0))
		return -1;
	*out = (struct path_weight){ set->weight, set->sampled };
	return 0;
}

int matcher_find(struct matcher *m, const struct path_step *steps, size_t count, u32_vec *nodes,
		 struct diag *diag)
{
	nodes->len = 0;
	if (list_nodes(m, &steps[count - 1], diag) < 0 || vec_reserve(nodes, m->keys.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < m->keys.len; i++)
		if (ancestors_fit(m->graph, (uint32_t)m->keys.at[i], steps, count - 1))
			nodes->at[nodes->len++] = (uint32_t)m->keys.at[i];
	return 0;
}

void matcher_free(struct matcher *m)
{
	vec_free(&m->sets);
	map_free(&m->extensions);
	arena_free(&m->arena);
	vec_free(&m->parents);
	vec_free(&m->keys);
	vec_free(&m->scratch);
}
