/* query.h: answers questions about paths, given as text. One query serves one thread. */
#ifndef CSG_GRAPH_QUERY_H
#define CSG_GRAPH_QUERY_H

#include "base/strtab.h"
#include "graph/matcher.h"
#include "graph/path.h"

/* Frames that were cold for another reason than their place in a path. */
struct query_misses {
	size_t count;	   /* of distinct texts */
	struct span first; /* borrowed until query_free */
};

struct query {
	struct query_misses unknown, without_lines;

	/* The rest is private. */
	struct selector selector;
	struct matcher matcher;
	struct path_parts parts;
	struct strtab texts;
	VEC(struct resolved_frame) resolved; /* by text */
	frame_ranges ranges;
	VEC(struct path_step) steps;
};

/* The graph must outlive the query. `exact` turns short names off. */
void query_init(struct query *q, const struct graph *g, uint32_t column, bool exact);
/* A path that cannot be read or that has an ambiguous name is an error; the query stays usable. */
int query_path(struct query *q, struct span path, struct path_weight *out, struct diag *diag);
void query_free(struct query *q);

#endif
