/* near.h: the names that a user may have meant by one that the graph lacks. */
#ifndef CSG_GRAPH_NEAR_H
#define CSG_GRAPH_NEAR_H

#include "graph/graph.h"

enum { NEAR_NAMES = 5 };

/* text is one frame of a path. Fills `names` with strings, the nearest first; returns how many. */
size_t near_names(const struct graph *g, struct span text, uint32_t names[NEAR_NAMES]);

#endif
