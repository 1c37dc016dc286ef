/*
 * session.h: follows decoded records in time order and feeds their samples to a sink.
 * It does not know where they come from: a file, a ring buffer, or a sampler that makes them up.
 */
#ifndef CSG_FORMATS_PERF_SESSION_H
#define CSG_FORMATS_PERF_SESSION_H

#include "formats/perf/batch.h"
#include "formats/perf/columns.h"
#include "formats/perf/user_stack.h"

struct perf_session {
	const char *name; /* of the input, for messages */
	/* The source of the records fills in what it knows, before the records that need it. */
	struct perf_events events;
	struct images images;
	/* Samples may wait, and equal ones reach the sink as one. */
	bool may_batch;
	/* The program still runs, so no thread reads symbols ahead and takes its CPU. */
	bool is_live;
	/* The samples are not the kernel's, so its settings are no remedy. */
	bool is_by_timer;

	/* So far, for the source to read. cut_short is whole only after perf_session_end. */
	uint64_t samples, cut_short, last_time;

	/* Private. */
	struct sink *sink;
	struct perf_columns columns;
	struct tasks tasks;
	struct stack_resolver resolver;
	struct sample_batch batch;
	uint64_t space_versions;
	struct user_unwinder unwinder;
	stack_address_vec addresses, completed;
	VEC(struct sample_value) values;
	struct map counter_ids;
	u64_vec counters;
	uint64_t ran_out, lost_records, lost_samples, first_time;
};

/* name and sink are borrowed, and the session must not move. To be freed after a failure too. */
int perf_session_init(struct perf_session *s, const char *name, struct sink *sink,
		      struct diag *diag);
int perf_session_apply(struct perf_session *s, const struct perf_record *record, struct diag *diag);
uint64_t perf_session_lost(const struct perf_session *s);
/* Warns of lost samples and broken stacks, and ends the sink's input. */
int perf_session_end(struct perf_session *s, struct diag *diag);
void perf_session_free(struct perf_session *s);

#endif
