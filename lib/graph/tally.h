/* tally.h: sums the weight below nodes by a pair of ids, each sample once for a pair. */
#ifndef CSG_GRAPH_TALLY_H
#define CSG_GRAPH_TALLY_H

#include "base/map.h"
#include "base/sort.h"
#include "graph/totals.h"

struct tally_row {
	uint32_t major, minor;
	uint32_t node; /* the first that was counted */
	uint32_t covered_to;
	int64_t weight;
};

/* For putting rows in order with vec_sort_by_key. */
struct keyed_id {
	uint64_t key, id;
};

/* A zeroed one is empty. */
struct tally {
	VEC(struct tally_row) rows;
	struct map ids;
};

/* Sets *id to the pair's row, which is added if it is new. */
static inline int tally_find(struct tally *t, uint32_t major, uint32_t minor, uint32_t *id,
			     struct diag *diag)
{
	*id = map_get(&t->ids, pair_of(major, minor));
	if (*id != NO_ID)
		return 0;
	*id = (uint32_t)t->rows.len;
	if (vec_push(&t->rows, ((struct tally_row){ .major = major, .minor = minor }), diag) < 0)
		return -1;
	return map_put(&t->ids, pair_of(major, minor), *id, diag);
}

/* Adds the weight of nodes `node` to end - 1, unless it has. A row's nodes must come in order. */
static inline void tally_count(struct tally_row *row, uint32_t node, uint32_t end, int64_t weight)
{
	bool is_new = node >= row->covered_to;

	if (row->node == 0)
		row->node = node;
	row->covered_to = MAX(row->covered_to, end);
	add_wrapping(&row->weight, weight * is_new);
}

/* Finds the row, and counts the node with its descendants. */
static inline int tally_add(struct tally *t, uint32_t major, uint32_t minor, const struct graph *g,
			    uint32_t node, int64_t weight, uint32_t *id, struct diag *diag)
{
	if (tally_find(t, major, minor, id, diag) < 0)
		return -1;
	tally_count(&t->rows.at[*id], node, graph_node_end(g, node), weight);
	return 0;
}

/* Leaves it empty and usable. */
static inline void tally_free(struct tally *t)
{
	vec_free(&t->rows);
	map_free(&t->ids);
}

/* The same, but it keeps its memory, unless that is far more than it has used. */
static inline void tally_clear(struct tally *t)
{
	enum { SMALL_TABLE = 1024, SPARSEST = 64 };

	if (t->ids.mask >= SMALL_TABLE + t->ids.count * SPARSEST)
		map_free(&t->ids);
	else if (t->ids.count > 0)
		memset(t->ids.slots, 0, (t->ids.mask + 1) * sizeof *t->ids.slots);
	t->rows.len = t->ids.count = 0;
}

#endif
