/* replay.h: turns a graph back into samples, one for each distinct stack. */
#ifndef CSG_GRAPH_REPLAY_H
#define CSG_GRAPH_REPLAY_H

#include "graph/graph.h"
#include "profile/sink.h"

/* Feeds the sink as the reader of any other input does. */
int graph_replay(const struct graph *g, struct sink *sink, struct diag *diag);

#endif
