#include "graph/endings.h"

#include "base/sort.h"
#include "graph/totals.h"

struct search {
	const struct graph *g;
	uint32_t column, depth;
	u64_vec sites; /* each frame's name and line */
	struct endings *out;
	u64_vec ancestries; /* for whole stacks, a hash of each node with all above it */
};

static uint64_t site_at(const struct search *s, uint32_t node, bool is_last)
{
	uint64_t site = s->sites.at[graph_node_frame(s->g, node)];

	return is_last ? pair_of(pair_high(site), 0) : site;
}

static uint64_t mix(uint64_t hash, uint64_t site)
{
	hash = hash_u64(hash_u64(hash) ^ site);
	return hash ^ hash >> 32;
}

/* One pass over the tree is quicker than a walk up from each stack. */
static int hash_ancestries(struct search *s, struct diag *diag)
{
	if (vec_resize(&s->ancestries, s->g->node_count, diag) < 0)
		return -1;
	for (uint32_t node = 1; node < s->g->node_count; node++)
		s->ancestries.at[node] = mix(s->ancestries.at[graph_node_parent(s->g, node)],
					     site_at(s, node, false));
	return 0;
}

static uint64_t hash_ending(const struct search *s, uint32_t node)
{
	uint64_t hash = 1;

	if (s->ancestries.len > 0)
		return mix(s->ancestries.at[graph_node_parent(s->g, node)], site_at(s, node, true));
	for (uint32_t i = 0; i < s->depth && node != 0; i++) {
		hash = mix(hash, site_at(s, node, i == 0));
		node = graph_node_parent(s->g, node);
	}
	return hash;
}

static bool end_alike(const struct search *s, uint32_t a, uint32_t b)
{
	for (uint32_t i = 0; i < s->depth && a != b; i++) {
		if (a == 0 || b == 0 || site_at(s, a, i == 0) != site_at(s, b, i == 0))
			return false;
		a = graph_node_parent(s->g, a);
		b = graph_node_parent(s->g, b);
	}
	return true;
}

static int add_stacks(struct search *s, uint32_t first, uint32_t end, struct diag *diag)
{
	for (uint32_t node = first; node < end; node++) {
		struct ending ending = { 0, graph_node_self(s->g, s->column, node), node };

		if (ending.weight == 0)
			continue;
		ending.key = hash_ending(s, node);
		if (vec_push(&s->out->list, ending, diag) < 0)
			return -1;
	}
	return 0;
}

/* The list is sorted by hash, so an ending's like is among the last few that were kept. */
static void merge_alike(struct search *s)
{
	struct ending *list = s->out->list.at;
	size_t kept = 0;

	for (size_t i = 0; i < s->out->list.len; i++) {
		size_t at = kept;

		while (at > 0 && list[at - 1].key == list[i].key &&
		       !end_alike(s, list[at - 1].node, list[i].node))
			at--;
		if (at > 0 && list[at - 1].key == list[i].key)
			add_wrapping(&list[at - 1].weight, list[i].weight);
		else
			list[kept++] = list[i];
	}
	s->out->list.len = kept;
}

/* Equal weights are left in the order of the graph. */
static int rank(struct endings *e, struct diag *diag)
{
	for (size_t i = 0; i < e->list.len; i++)
		e->list.at[i].key = e->list.at[i].node;
	if (vec_sort_by_key(&e->list, diag) < 0)
		return -1;
	for (size_t i = 0; i < e->list.len; i++) {
		e->list.at[i].key = ~magnitude_of(e->list.at[i].weight);
		e->magnitude += magnitude_of(e->list.at[i].weight);
	}
	if (vec_sort_by_key(&e->list, diag) < 0)
		return -1;
	while (e->list.len > 0 && vec_last(&e->list).weight == 0)
		e->list.len--;
	return 0;
}

static int search(struct search *s, const struct path_nodes *within, struct diag *diag)
{
	const struct graph *g = s->g;
	uint32_t covered_to = 0;

	if (vec_resize(&s->sites, g->frame_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < g->frame_count; id++) {
		struct frame frame = graph_frame(g, id);

		s->sites.at[id] = pair_of(graph_function_name(g, frame.function), frame.line);
	}
	if (s->depth == UINT32_MAX && hash_ancestries(s, diag) < 0)
		return -1;
	if (!within && add_stacks(s, 1, g->node_count, diag) < 0)
		return -1;
	for (size_t i = 0; within && i < within->last.len; i++) {
		uint32_t node = within->last.at[i];

		if (node < covered_to)
			continue;
		covered_to = graph_node_end(g, node);
		if (add_stacks(s, node, covered_to, diag) < 0)
			return -1;
	}
	if (vec_sort_by_key(&s->out->list, diag) < 0)
		return -1;
	merge_alike(s);
	return rank(s->out, diag);
}

int endings_find(const struct graph *g, uint32_t column, uint32_t depth,
		 const struct path_nodes *within, struct endings *out, struct diag *diag)
{
	struct search s = { g, column, depth == 0 ? UINT32_MAX : depth, { 0 }, out, { 0 } };
	int rc = search(&s, within, diag);

	vec_free(&s.sites);
	vec_free(&s.ancestries);
	return rc;
}

size_t endings_covering(const struct endings *e, double share)
{
	double wanted = graph_share_of(share, e->magnitude);
	uint64_t sum = 0;
	size_t count = 0;

	if (share >= 1)
		return e->list.len;
	while (count < e->list.len && (double)sum < wanted)
		sum += magnitude_of(e->list.at[count++].weight);
	return count;
}
