/* names.h: finds the functions that a user means by a name. */
#ifndef CSG_GRAPH_NAMES_H
#define CSG_GRAPH_NAMES_H

#include "graph/graph.h"

enum name_match {
	NAME_WHOLE, /* the name, or else the linkage name */
	NAME_SHORT, /* the name less some of its package or namespace */
};

/* Set graph and zero the rest. The indexes are built when they are first needed. */
struct names {
	const struct graph *graph;
	u64_vec by_linkage; /* pairs of a string and a function */
	u64_vec by_suffix;  /* pairs of a hash and the first function of a name */
};

/*
 * Replaces *functions with the matches, in order. `file`, unless empty, must be the end of their
 * file or module. A short name that fits several names is an error that lists them.
 */
int names_find(struct names *names, enum name_match match, struct span name, struct span file,
	       u32_vec *functions, struct diag *diag);
void names_free(struct names *names);

#endif
