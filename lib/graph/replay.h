/* replay.h: turns a graph back into samples, one for each distinct stack. */
#ifndef CSG_GRAPH_REPLAY_H
#define CSG_GRAPH_REPLAY_H

#include "graph/graph.h"
#include "profile/sink.h"

/* Feeds the sink as the reader of any other input does. */
int graph_replay(const struct graph *g, struct sink *sink, struct diag *diag);

struct ratio {
	int64_t numerator, denominator; /* the denominator is not negative */
};

/* A zeroed one changes nothing. */
struct replay_changes {
	/* Running sums are rounded, so the total of every subtree is off by less than 1. */
	struct ratio scale;
	/* A subtree with less in the default column becomes the leaf GRAPH_PRUNED_NAME. */
	uint64_t least_weight;
};

int graph_replay_changed(const struct graph *g, const struct replay_changes *changes,
			 struct sink *sink, struct diag *diag);

#endif
