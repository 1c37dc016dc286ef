/*
 * timeline.h: the events of a trace, which may come in any order, and so are kept until its end.
 * collect.c sorts them into lanes, pair.c joins begins to ends, and nest.c feeds the sink.
 */
#ifndef CSG_FORMATS_TRACE_TIMELINE_H
#define CSG_FORMATS_TRACE_TIMELINE_H

#include "formats/bad_lines.h"
#include "formats/trace/event.h"
#include "spans/nesting.h"

/* Times are nanoseconds plus this, so that negative ones sort as unsigned keys. */
#define TIMELINE_ZERO ((uint64_t)1 << 62)

/* A span, or one of its two edges. */
struct slice {
	uint64_t start, end;
	uint64_t line;
	uint32_t event; /* its number in the input, from 1 */
	uint32_t name;
	uint32_t first_argument, argument_count;
	uint32_t depth;	 /* of a joined pair, among the pairs of its lane */
	bool is_end;	 /* of an edge */
	bool is_cut_off; /* it has no end, and lasts as long as the trace */
	bool is_include; /* clang's "Source", which other scopes may cross */
};

typedef VEC(struct slice) slice_vec;

/* A thread, or the asynchronous events of one id. */
struct lane {
	struct span_thread thread;
	uint32_t process; /* the lane that holds the name of its process */
	uint32_t host;	  /* the lane that gets its spans: itself, but for includes */
	slice_vec edges, spans;
	bool is_nested; /* its spans are in order, and their depths tell how they nest */
};

/* Set model and bad, and zero the rest. */
struct timeline {
	struct span_model *model;
	struct bad_lines bad;
	uint32_t document, events; /* how many have been read */
	bool is_from_llvm;
	uint64_t last_time;
	uint64_t unfinished;	   /* asynchronous scopes that were left out for lack of an end */
	uint32_t first_unfinished; /* its name */
	VEC(struct lane) lanes;
	VEC(struct span_pair) arguments;
	struct strtab lane_keys;
	struct buffer key;
};

int timeline_add(struct timeline *t, const struct trace_event *e, struct diag *diag);
/* Turns edges into spans. */
int timeline_pair(struct timeline *t, struct diag *diag);
/* Makes a span of an edge and its end, with the arguments of both. */
int timeline_join(struct timeline *t, struct slice *begin, const struct slice *end,
		  struct diag *diag);
int timeline_nest(struct timeline *t, struct nesting *n, struct diag *diag);
void timeline_free(struct timeline *t);

/* As bad_line_at. Many traces are one line, so it gives the number of the event too. */
int timeline_fault(struct timeline *t, const struct slice *at, const char *cause,
		   struct diag *diag);

#endif
