/*
 * nesting.h: what a reader of timed scopes feeds: the events of each thread, in that thread's
 * order. Strings are ids of the sink's model. Functions return 0, or -1 with *diag set and no
 * place in it: the reader adds the line with diag_locate.
 */
#ifndef CSG_SPANS_NESTING_H
#define CSG_SPANS_NESTING_H

#include "spans/sink.h"

#define NESTING_MAX_DEPTH ((size_t)1000000)

/* A thread's clocks at one moment. One that steps back is taken to have stood still. */
struct reading {
	int64_t values[MEASURES];
	unsigned measures; /* the set that it has */
};

struct span_start {
	uint32_t name;
	uint64_t weight;		   /* at least 1 */
	const struct span_pair *arguments; /* copied */
	size_t argument_count;
};

/* One for each input. */
struct nesting;
/* The open scopes of one thread. */
struct track;

/* name must outlive it. Returns NULL with *diag set on failure. */
struct nesting *nesting_new(struct span_sink *sink, const char *name, struct diag *diag);
/* Ends the tracks that remain, in order, and calls the sink's end_input. start_ns may be 0. */
int nesting_finish(struct nesting *n, int64_t start_ns, struct diag *diag);
/* Frees its tracks too. Accepts NULL. */
void nesting_free(struct nesting *n);

/* Numbers the thread. The track lasts until track_finish. Returns NULL with *diag set. */
struct track *nesting_add_track(struct nesting *n, struct span_thread thread, struct diag *diag);
/*
 * The thread's end. Scopes that are still open are closed as cut off, so a reader that must refuse
 * those asks track_innermost first.
 */
int track_finish(struct track *t, struct diag *diag);

/* A reading that starts and ends no scope, such as that of the thread's start or end. */
int track_advance(struct track *t, const struct reading *at, struct diag *diag);
int track_begin(struct track *t, const struct span_start *start, const struct reading *at,
		struct diag *diag);
/* Closes the innermost scope; there must be one. A NULL `at` closes it as cut off. */
int track_end(struct track *t, const struct reading *at, struct diag *diag);
/* The parent of later scopes, until the scope around it ends. */
int track_key_value(struct track *t, struct span_pair pair, struct diag *diag);

/* The name of the innermost open scope, or NO_ID. */
uint32_t track_innermost(const struct track *t);
bool track_is_open(const struct track *t, uint32_t name);

#endif
