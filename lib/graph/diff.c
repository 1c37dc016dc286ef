#include "graph/diff.h"

#include "graph/tally.h"

struct comparison {
	const struct diff_side *sides;
	u32_vec name_ids[2]; /* by string; equal texts get equal ids */
	u32_vec path_of[2];  /* by node; NO_ID if it has too few callers */
	size_t path_count;
};

static int match_names(struct comparison *c, struct diag *diag)
{
	const struct graph *a = c->sides[0].places->graph, *b = c->sides[1].places->graph;

	if (vec_resize(&c->name_ids[0], a->string_count, diag) < 0 ||
	    vec_resize(&c->name_ids[1], b->string_count, diag) < 0)
		return -1;
	for (uint32_t i = 0, j = 0; i < a->string_count || j < b->string_count; c->path_count++) {
		int order = i == a->string_count ? 1 : -1;

		if (i < a->string_count && j < b->string_count)
			order = span_compare(graph_string(a, i), graph_string(b, j));
		if (order <= 0)
			c->name_ids[0].at[i++] = (uint32_t)c->path_count;
		if (order >= 0)
			c->name_ids[1].at[j++] = (uint32_t)c->path_count;
	}
	return 0;
}

static uint32_t name_at(const struct comparison *c, int side, uint32_t node)
{
	return c->name_ids[side].at[places_node_name(c->sides[side].places, node)];
}

static int start_paths(struct comparison *c, int side, struct diag *diag)
{
	u32_vec *path_of = &c->path_of[side];

	if (vec_resize(path_of, c->sides[side].places->graph->node_count, diag) < 0)
		return -1;
	path_of->at[0] = NO_ID;
	for (uint32_t node = 1; node < path_of->len; node++)
		path_of->at[node] = name_at(c, side, node);
	return 0;
}

static int lengthen_paths(struct comparison *c, struct diag *diag)
{
	struct tally paths = { 0 };
	int rc = 0;

	for (int side = 0; side < 2; side++) {
		const struct graph *g = c->sides[side].places->graph;
		uint32_t *path_of = c->path_of[side].at;

		/* Backwards, so that a parent still has its shorter path. */
		for (uint32_t node = g->node_count - 1; rc == 0 && node > 0; node--) {
			path_of[node] = path_of[graph_node_parent(g, node)];
			if (path_of[node] != NO_ID)
				rc = tally_find(&paths, path_of[node], name_at(c, side, node),
						&path_of[node], diag);
		}
	}
	c->path_count = paths.rows.len;
	tally_free(&paths);
	return rc;
}

static void weigh_side(const struct comparison *c, int side, struct diff_row *rows)
{
	const struct graph *g = c->sides[side].places->graph;
	uint32_t column = c->sides[side].column;

	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t path = c->path_of[side].at[node];

		if (path == NO_ID)
			continue;
		add_wrapping(&rows[path].self[side], graph_node_self(g, column, node));
		if (rows[path].node[side] != 0 && node < graph_node_end(g, rows[path].node[side]))
			continue;
		rows[path].node[side] = node;
		add_wrapping(&rows[path].total[side], graph_node_total(g, column, node));
	}
}

int diff_weigh(const struct diff_side sides[2], uint32_t callers, diff_rows *out, struct diag *diag)
{
	struct comparison c = { .sides = sides };
	size_t kept = 0;
	int rc = match_names(&c, diag);

	for (int side = 0; rc == 0 && side < 2; side++)
		rc = start_paths(&c, side, diag);
	for (uint32_t i = 0; rc == 0 && i < callers; i++)
		rc = lengthen_paths(&c, diag);
	if (rc == 0)
		rc = vec_resize(out, c.path_count, diag);
	for (int side = 0; side < 2; side++) {
		if (rc == 0)
			weigh_side(&c, side, out->at);
		vec_free(&c.name_ids[side]);
		vec_free(&c.path_of[side]);
	}
	for (size_t i = 0; i < out->len; i++)
		if (out->at[i].node[0] != 0 || out->at[i].node[1] != 0)
			out->at[kept++] = out->at[i];
	out->len = kept;
	return rc;
}
