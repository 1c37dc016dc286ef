/* sieve.h: totals of the samples and frames that pass pprof's focus, ignore and hide. */
#ifndef CSG_GRAPH_SIEVE_H
#define CSG_GRAPH_SIEVE_H

#include "base/pattern.h"
#include "graph/totals.h"

enum sieve_kind {
	SIEVE_FOCUS,  /* keeps only the samples that have a matching frame */
	SIEVE_IGNORE, /* drops those */
	SIEVE_HIDE,   /* drops the frames, and a sample that has no other */
	SIEVE_KINDS
};

/* A pattern matches a frame by the function's name, its file or its module. */
struct sieve {
	struct pattern *patterns[SIEVE_KINDS]; /* borrowed; any may be NULL */

	/* Results; zero them at first. */
	bool matched[SIEVE_KINDS];
	/* The sizes of the values, each under the first kind that applies. */
	int64_t dropped[SIEVE_KINDS];
	int64_t moved; /* the same of the self weight that hiding gave to callers */
};

/* As graph_group_totals. */
int sieve_totals(struct sieve *s, const struct graph *g, uint32_t column, const uint32_t *group_of,
		 struct group_total *totals, struct diag *diag);

#endif
