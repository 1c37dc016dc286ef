/* verify.h: tests a graph file against csg(5). Opening one tests only checksums and lengths. */
#ifndef CSG_GRAPH_VERIFY_H
#define CSG_GRAPH_VERIFY_H

#include "graph/graph.h"

/* Each step relies on those before it. */
struct verify_step {
	const char *name;
	/* Returns 1 if the graph passes, 0 if not, or -1. Only for 1 is *diag left unset. */
	int (*run)(const struct graph *g, struct diag *diag);
};

/* The steps for a graph that has opened, ending with one whose name is NULL. */
extern const struct verify_step verify_steps[];

#endif
