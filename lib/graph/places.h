/* places.h: groups frames by function name and line, which is what `f:15` matches in a path. */
#ifndef CSG_GRAPH_PLACES_H
#define CSG_GRAPH_PLACES_H

#include "base/buffer.h"
#include "graph/graph.h"

struct place {
	uint32_t name, line;
};

struct places {
	const struct graph *graph;
	VEC(struct place) all; /* sorted */
	u32_vec of_frame;
};

/* The graph must outlive them. Free them even if this fails. */
int places_init(struct places *p, const struct graph *g, struct diag *diag);
void places_free(struct places *p);

/* Not for the root. */
static inline uint32_t places_of_node(const struct places *p, uint32_t node)
{
	return p->of_frame.at[graph_node_frame(p->graph, node)];
}

static inline uint32_t places_node_name(const struct places *p, uint32_t node)
{
	return p->all.at[places_of_node(p, node)].name;
}

/* Appends one frame of a path, in quotes if it would not parse back without. */
void place_add(struct buffer *out, const struct graph *g, struct place place, bool with_line);

enum { PLACES_MAX_CALLERS = 8 };

enum path_lines { PATH_NO_LINES, PATH_CALLER_LINES, PATH_ALL_LINES };

/* Appends a path that parses back: so many of the node's callers, if it has them, then the node. */
void places_add_path(struct buffer *out, const struct places *p, uint32_t node, uint32_t callers,
		     enum path_lines lines);

#endif
