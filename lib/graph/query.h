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

/* Where a path occurs. Zero it at first, and free `last` in the end. */
struct path_nodes {
	/* The node of the last frame of each occurrence, in preorder. Recursion nests them. */
	u32_vec last;
	size_t length; /* of the path, in frames */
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
/* The same, but finds where the path occurs. */
int query_nodes(struct query *q, struct span path, struct path_nodes *out, struct diag *diag);
/* Appends the end of a message that lists the names near q->unknown.first, if there are any. */
void query_suggest(const struct query *q, struct buffer *out);
/* Describes q->unknown.first in *diag, with any names that are near it. Returns -1. */
int query_explain_unknown(struct query *q, struct diag *diag);
void query_free(struct query *q);

/* query_nodes for a single path, in which a function or lines that the graph lacks are an error. */
int query_known_nodes(const struct graph *g, struct span path, bool exact, struct path_nodes *out,
		      struct diag *diag);

#endif
