/*
 * sink.h: what a consumer of timed scopes gets. Ids are those of its model. Everything is borrowed
 * for the call, and calls come one at a time, from any thread. An absent measure is 0.
 *
 * The exclusive values of an input's spans, plus `moved` of its path totals, add up to its `whole`.
 */
#ifndef CSG_SPANS_SINK_H
#define CSG_SPANS_SINK_H

#include "spans/model.h"

/* A thread, or a track of asynchronous spans. */
struct span_thread {
	uint32_t number; /* from 0 in each input, in order of first appearance */
	uint32_t name;	 /* empty if it has none */
	int64_t pid, tid;
	bool is_async; /* its time passes beside that of the threads */
};

/* One closed span. Children come before their parent. */
struct timed_span {
	const struct span_thread *thread;
	uint32_t node, name;
	/* How many calls it stands for. Above 1, weight * inclusive is an estimate. */
	uint64_t weight;
	unsigned measures; /* the set that it has */
	/* Of this one call, as measured: never negative, and not multiplied by the weight. */
	int64_t inclusive[MEASURES], exclusive[MEASURES];
	bool is_recursive; /* a span of the same name is open around it */
	bool is_cut_off;   /* its end is missing, so it ends at the thread's last reading */
	const struct span_pair *arguments;
	size_t argument_count;
	/* Outermost first. The last own_key_values were set in the span itself, below its node. */
	const struct span_pair *key_values;
	size_t key_value_count, own_key_values;
};

/*
 * All the spans of one path on one thread. The calls that a weight stands for were not logged, so
 * their time lies in the exclusive time of the path around. It is moved from there, as far as that
 * path has any.
 */
struct path_total {
	const struct span_thread *thread;
	uint32_t node, name; /* of a scope or a key-value */
	uint64_t calls;	     /* the sum of the weights; of a key-value, how often it was set */
	int64_t exclusive[MEASURES]; /* with `moved` in it; never negative */
	int64_t moved[MEASURES];     /* gained less lost; where not 0, `exclusive` is an estimate */
	const struct span_pair *key_values; /* those on its path, outermost first */
	size_t key_value_count;
};

struct span_input {
	const char *name;
	unsigned measures; /* the set that any of its spans has */
	uint32_t thread_count;
	uint64_t span_count;
	int64_t whole[MEASURES]; /* spent in scopes, summed over threads and tracks */
	bool has_estimates;	 /* some weight is above 1 */
	int64_t start_ns;	 /* since 1970; 0 if unknown */
	int64_t duration_ns;	 /* from the first reading to the last */
};

/* The first member of a consumer's own struct. Callbacks return 0, or -1 with *diag set. */
struct span_sink {
	struct span_model *model;
	/* May be NULL. Each span that begins comes to add_span later, unless reading fails. */
	int (*begin_span)(struct span_sink *sink, const struct span_thread *thread, uint32_t name,
			  const struct span_pair *arguments, size_t count, struct diag *diag);
	/* May be NULL. */
	int (*add_span)(struct span_sink *sink, const struct timed_span *span, struct diag *diag);
	/* May be NULL. Called for each path of a thread when that ends, depth first. */
	int (*add_total)(struct span_sink *sink, const struct path_total *total, struct diag *diag);
	int (*end_input)(struct span_sink *sink, const struct span_input *input, struct diag *diag);
};

#endif
