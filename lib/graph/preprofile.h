/* preprofile.h: the call edges of a graph, as `go tool preprofile` hands them to Go's compiler. */
#ifndef CSG_GRAPH_PREPROFILE_H
#define CSG_GRAPH_PREPROFILE_H

#include "graph/graph.h"

/* The column that Go weighs by: samples/count, or else cpu/nanoseconds. */
int preprofile_column(const struct graph *g, uint32_t *column, struct diag *diag);
/* Appends the file. */
int preprofile_write(const struct graph *g, uint32_t column, struct buffer *out, struct diag *diag);

#endif
