/* path.h: the text of a call path, such as `f:15 -> g:+3 -> "a;b"@b.c`. */
#ifndef CSG_GRAPH_PATH_H
#define CSG_GRAPH_PATH_H

#include "base/buffer.h"

/* A zeroed one is ready, and serves any number of paths. */
struct path_parts {
	VEC(struct span) frames; /* trimmed, never empty, and borrowed from the path */

	/* Private. */
	VEC(struct span) separators;
	VEC(struct path_bracket) open;
};

/* Cuts a path at the separators that are outside quotes and matching brackets. */
int path_split(struct path_parts *parts, struct span path, struct diag *diag);
void path_parts_free(struct path_parts *parts);
/* For text that starts with a quote: its length to the closing one, inclusive, or else 0. */
size_t path_quoted_length(struct span text);
/* Appends a name in quotes, so that all of it, and nothing after it, reads back as the name. */
void path_add_quoted(struct buffer *out, struct span name);
/* Appends a name so that it reads back as one frame, in quotes if need be. */
void path_add_name(struct buffer *out, struct span name);

#endif
