#include "formats/trace/timeline.h"

int timeline_fault(struct timeline *t, const struct slice *at, const char *cause, struct diag *diag)
{
	struct span name = span_model_string(t->model, at->name);

	return bad_line_at(&t->bad, at->line, diag, "event %" PRIu32 "%s%.*s%s %s", at->event,
			   name.len > 0 ? " ('" : "", (int)MIN(name.len, 200), name.ptr,
			   name.len > 0 ? "')" : "", cause);
}

enum lane_kind { PROCESS, THREAD, INCLUDES, GLOBAL_ID, LOCAL_ID };

/* The fields whose values tell one lane of a kind from another. */
static const unsigned key_fields[] = {
	[PROCESS] = 1 << EVENT_PID,
	[THREAD] = 1 << EVENT_PID | 1 << EVENT_TID,
	[INCLUDES] = 1 << EVENT_PID | 1 << EVENT_TID,
	[GLOBAL_ID] = 1 << EVENT_CATEGORY | 1 << EVENT_ID_SCOPE | 1 << EVENT_ID,
	[LOCAL_ID] =
		1 << EVENT_CATEGORY | 1 << EVENT_ID_SCOPE | 1 << EVENT_LOCAL_ID | 1 << EVENT_PID,
};

/* Returns 1 if the lane is new. */
static int intern_lane(struct timeline *t, const struct trace_event *e, enum lane_kind kind,
		       uint32_t *id, struct diag *diag)
{
	const uint32_t prefix[] = { t->document, kind };
	int rc;

	t->key.len = 0;
	buffer_add(&t->key, BYTES_OF(prefix));
	for (unsigned rest = key_fields[kind]; rest; rest &= rest - 1) {
		struct span value = trace_event_field(e, (enum event_field)__builtin_ctz(rest));

		buffer_add(&t->key, BYTES_OF(value.len));
		buffer_add(&t->key, value);
	}
	if (buffer_check(&t->key, diag) < 0)
		return -1;
	rc = strtab_add(&t->lane_keys, buffer_span(&t->key), id, diag);
	if (rc > 0 && vec_push(&t->lanes, ((struct lane){ .host = *id, .process = *id }), diag) < 0)
		return -1;
	return rc;
}

/* A pid or tid that is no number becomes the name, and a negative number stands in for it. */
static int read_id(struct timeline *t, struct span text, int64_t *id, uint32_t *name,
		   struct diag *diag)
{
	if (text.len == 0 || span_to_i64(text, id))
		return 0;
	if (span_model_add_string(t->model, text, name, diag) < 0)
		return -1;
	*id = -(int64_t)*name;
	return 0;
}

static int find_thread(struct timeline *t, const struct trace_event *e, uint32_t *id,
		       struct diag *diag)
{
	int rc = intern_lane(t, e, THREAD, id, diag);
	uint32_t process, process_name = 0;
	struct span_thread *thread;

	if (rc <= 0)
		return rc;
	if (intern_lane(t, e, PROCESS, &process, diag) < 0)
		return -1;
	t->lanes.at[*id].process = process;
	thread = &t->lanes.at[*id].thread;
	if (read_id(t, trace_event_field(e, EVENT_PID), &thread->pid, &process_name, diag) < 0)
		return -1;
	if (t->lanes.at[process].thread.name == 0)
		t->lanes.at[process].thread.name = process_name;
	return read_id(t, trace_event_field(e, EVENT_TID), &thread->tid, &thread->name, diag);
}

static int find_async(struct timeline *t, const struct trace_event *e, bool is_include,
		      uint32_t *id, struct diag *diag)
{
	enum lane_kind kind = e->fields[EVENT_LOCAL_ID].len > 0 ? LOCAL_ID : GLOBAL_ID;
	int rc = intern_lane(t, e, is_include ? INCLUDES : kind, id, diag);
	struct lane *lane;
	uint32_t thread;

	if (rc <= 0)
		return rc;
	if (find_thread(t, e, &thread, diag) < 0)
		return -1;
	lane = &t->lanes.at[*id];
	lane->host = is_include ? thread : *id;
	lane->thread = t->lanes.at[thread].thread;
	lane->thread.is_async = true;
	return span_model_add_string(t->model, trace_event_field(e, EVENT_CATEGORY),
				     &lane->thread.name, diag);
}

static int add_metadata(struct timeline *t, const struct trace_event *e, struct diag *diag)
{
	struct span what = trace_event_field(e, EVENT_NAME);
	bool of_process = span_equal(what, SPAN("process_name"));
	uint32_t id;

	if (!of_process && !span_equal(what, SPAN("thread_name")))
		return 0;
	if ((of_process ? intern_lane(t, e, PROCESS, &id, diag) : find_thread(t, e, &id, diag)) < 0)
		return -1;
	return span_model_add_string(t->model, trace_event_argument(e, SPAN("name")),
				     &t->lanes.at[id].thread.name, diag);
}

static int add_argument(struct timeline *t, struct span key, struct span value, struct diag *diag)
{
	struct span_pair pair;

	if (span_model_add_string(t->model, key, &pair.key, diag) < 0 ||
	    span_model_add_string(t->model, value, &pair.value, diag) < 0)
		return -1;
	return vec_push(&t->arguments, pair, diag);
}

static int add_arguments(struct timeline *t, const struct trace_event *e, struct slice *slice,
			 struct diag *diag)
{
	struct span category = trace_event_field(e, EVENT_CATEGORY);
	size_t first = t->arguments.len;

	for (size_t i = 0; i < e->arguments.len; i += 2)
		if (add_argument(t, trace_event_text(e, e->arguments.at[i]),
				 trace_event_text(e, e->arguments.at[i + 1]), diag) < 0)
			return -1;
	if (category.len > 0 && !slice->is_end && !slice->is_include &&
	    trace_event_argument(e, SPAN("cat")).len == 0 &&
	    add_argument(t, SPAN("cat"), category, diag) < 0)
		return -1;
	if (t->arguments.len > INT32_MAX)
		return diag_set(diag, "the trace has more than 2^31 arguments");
	slice->first_argument = (uint32_t)first;
	slice->argument_count = (uint32_t)(t->arguments.len - first);
	return 0;
}

/* Microseconds as nanoseconds, small enough for the difference of any two. */
static bool read_time(struct span text, int64_t *ns)
{
	return json_scan_scaled(text, 3, ns) && magnitude_of(*ns) < TIMELINE_ZERO;
}

/* Returns what is wrong with the times, or NULL. */
static const char *read_times(const struct trace_event *e, char phase, struct slice *slice)
{
	struct span duration = trace_event_field(e, EVENT_DURATION);
	int64_t start, length = 0;

	if (!read_time(trace_event_field(e, EVENT_TIME), &start))
		return "has no \"ts\" that is a time in microseconds";
	/* This is how Chrome writes a scope that was still open when tracing stopped. */
	slice->is_cut_off = phase == 'X' && (duration.len == 0 || span_equal(duration, SPAN("-1")));
	if (phase == 'X' && !slice->is_cut_off &&
	    (!read_time(duration, &length) || length < 0 ||
	     start + length >= (int64_t)TIMELINE_ZERO))
		return "has a \"dur\" that is no length of time in microseconds";
	slice->start = TIMELINE_ZERO + (uint64_t)start;
	slice->end = slice->start + (uint64_t)length;
	return NULL;
}

/* LLVM sums each name on a thread that never ran. */
static bool is_llvm_total(const struct trace_event *e)
{
	return span_starts(trace_event_field(e, EVENT_NAME), SPAN("Total ")) &&
	       trace_event_argument(e, SPAN("avg ms")).len > 0;
}

/* Since version 19, clang writes the time in a header as asynchronous, though its thread spends it.
 */
static bool is_include(const struct trace_event *e)
{
	return span_equal(trace_event_field(e, EVENT_CATEGORY), SPAN("Source")) &&
	       span_equal(trace_event_field(e, EVENT_NAME), SPAN("Source"));
}

static int add_edge(struct timeline *t, struct lane *lane, const struct slice *edge,
		    struct diag *diag)
{
	struct slice *last = lane->edges.len > 0 ? &vec_last(&lane->edges) : NULL;

	/* Includes share one id, but come in pairs, which holds where equal times would mislead. */
	if (!edge->is_include || !edge->is_end || !last || last->is_end ||
	    last->event + 1 != edge->event || last->start > edge->start)
		return vec_push(&lane->edges, *edge, diag);
	lane->edges.len--;
	if (timeline_join(t, last, edge, diag) < 0)
		return -1;
	return vec_push(&t->lanes.at[lane->host].spans, *last, diag);
}

static int add_slice(struct timeline *t, const struct trace_event *e, char phase,
		     struct slice *slice, struct diag *diag)
{
	bool is_async = phase != 'X' && phase != 'B' && phase != 'E';
	const char *fault = read_times(e, phase, slice);
	uint32_t id;

	if (span_model_add_string(t->model, trace_event_field(e, EVENT_NAME), &slice->name, diag) <
	    0)
		return -1;
	if (fault)
		return timeline_fault(t, slice, fault, diag);
	if (slice->is_cut_off && timeline_fault(t, slice, "never ends", diag) < 0)
		return -1;
	slice->is_end = phase == 'E' || phase == 'e' || phase == 'F';
	slice->is_include = is_async && is_include(e);
	t->is_from_llvm |= slice->is_include;
	t->last_time = MAX(t->last_time, slice->end);
	if (add_arguments(t, e, slice, diag) < 0 ||
	    (is_async ? find_async(t, e, slice->is_include, &id, diag)
		      : find_thread(t, e, &id, diag)) < 0)
		return -1;
	if (phase == 'X')
		return vec_push(&t->lanes.at[id].spans, *slice, diag);
	return add_edge(t, &t->lanes.at[id], slice, diag);
}

int timeline_add(struct timeline *t, const struct trace_event *e, struct diag *diag)
{
	struct span phase = trace_event_field(e, EVENT_PHASE);
	struct slice slice = { .line = e->line, .event = ++t->events };

	if (t->events == UINT32_MAX)
		return diag_set(diag, "the trace has more than 2^32 events");
	/* Some writers end with {}, to follow their last comma. */
	if (e->text.len == 0)
		return 0;
	if (phase.len != 1)
		return timeline_fault(t, &slice, "has no \"ph\" of one letter", diag);
	if (phase.ptr[0] == 'M')
		return add_metadata(t, e, diag);
	if (phase.ptr[0] == 'X' && is_llvm_total(e)) {
		t->is_from_llvm = true;
		return 0;
	}
	/* Instants, counters, flows and the like take no time. */
	if (!span_contains(SPAN("XBEbeSF"), phase))
		return 0;
	return add_slice(t, e, phase.ptr[0], &slice, diag);
}

void timeline_free(struct timeline *t)
{
	for (size_t i = 0; i < t->lanes.len; i++) {
		vec_free(&t->lanes.at[i].edges);
		vec_free(&t->lanes.at[i].spans);
	}
	vec_free(&t->lanes);
	vec_free(&t->arguments);
	strtab_free(&t->lane_keys);
	buffer_free(&t->key);
}
