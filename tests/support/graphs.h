/* graphs.h: makes and exercises graphs in memory. It needs no cmocka, so fuzzers use it too. */
#ifndef CSG_TESTS_GRAPHS_H
#define CSG_TESTS_GRAPHS_H

#include "formats/formats.h"
#include "graph/graph.h"

/* Merges the inputs, each named "in", into the empty *image. from may be NULL. */
int graphs_convert(const struct span *inputs, size_t count, const struct format *from,
		   struct buffer *image, struct diag *diag);
/* Makes the checksums of a changed image fit again, if its length fits its header. */
void graphs_forge_checksums(char *image, size_t len);
/* Runs queries, totals and a replay. Returns -1 if one refused; the others still run. */
int graphs_exercise(const struct graph *g, struct diag *diag);

#endif
