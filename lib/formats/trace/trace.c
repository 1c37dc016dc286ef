/* Chrome's trace events: an array of them, or an object that has one as "traceEvents". */
#include "formats/formats.h"
#include "formats/trace/timeline.h"

struct trace_reader {
	struct json_scanner scanner;
	struct trace_event event;
	struct timeline timeline;
	int64_t start_ns;
};

static int not_a_trace(const struct trace_reader *r, const char *expected, struct diag *diag)
{
	return diag_line(diag, r->timeline.bad.in->name, r->scanner.line, "expected %s", expected);
}

/* Returns 1 if the input ends between two events, which the format allows a bare array. */
static int read_events(struct trace_reader *r, struct diag *diag)
{
	struct json_scanner *s = &r->scanner;
	int token;

	while ((token = json_scan_next(s, diag)) == JSON_TOKEN_OBJECT)
		if (trace_event_read(&r->event, s, diag) < 0 ||
		    timeline_add(&r->timeline, &r->event, diag) < 0)
			return -1;
	if (token < 0)
		return s->cut_off && s->depth == 1 && s->text.len == 0 ? 1 : -1;
	return token == JSON_TOKEN_CLOSE ? 0 : not_a_trace(r, "a trace event", diag);
}

static int read_object(struct trace_reader *r, struct diag *diag)
{
	struct json_scanner *s = &r->scanner;
	bool has_events = false;
	int token;

	while ((token = json_scan_next(s, diag)) == JSON_TOKEN_KEY) {
		bool is_events = span_equal(s->text, SPAN("traceEvents"));
		bool is_start = span_equal(s->text, SPAN("beginningOfTime"));

		token = json_scan_next(s, diag);
		if (token < 0)
			return -1;
		if (is_start && token == JSON_TOKEN_NUMBER && r->start_ns == 0)
			json_scan_scaled(s->text, 3, &r->start_ns);
		is_events &= token == JSON_TOKEN_ARRAY;
		has_events |= is_events;
		if ((is_events ? read_events(r, diag) : json_scan_leave(s, 1, diag)) < 0)
			return -1;
	}
	if (token < 0)
		return -1;
	return has_events ? 0 : not_a_trace(r, "an array named \"traceEvents\"", diag);
}

/* Several may follow each other, as from cat. They share no threads. */
static int read_documents(struct trace_reader *r, struct diag *diag)
{
	for (;; r->timeline.document++) {
		int token = json_scan_next(&r->scanner, diag), rc;

		if (token < 0)
			return -1;
		if (token == JSON_TOKEN_END && r->timeline.document > 0)
			return 0;
		if (token != JSON_TOKEN_OBJECT && token != JSON_TOKEN_ARRAY)
			return not_a_trace(r, "an array or object of trace events", diag);
		rc = token == JSON_TOKEN_OBJECT ? read_object(r, diag) : read_events(r, diag);
		if (rc != 0)
			return rc;
	}
}

static int read_all(struct trace_reader *r, struct nesting *n, struct diag *diag)
{
	struct timeline *t = &r->timeline;

	if (read_documents(r, diag) < 0) {
		const char *cause = r->scanner.cut_off ? "the trace is cut off"
						       : "bad JSON, after which nothing was read";

		if (!r->scanner.cut_off && !(r->scanner.malformed && t->bad.skip))
			return -1;
		if (bad_line_at(&t->bad, r->scanner.line, diag, "%s", cause) < 0)
			return -1;
	}
	diag->located = false;
	if (timeline_pair(t, diag) < 0 || timeline_nest(t, n, diag) < 0)
		return -1;
	if (t->bad.count > 0)
		diag_warn(diag, "%s:%" PRIu64 ": %s; went on past %" PRIu64 " fault%s in all",
			  t->bad.in->name, t->bad.first_line, t->bad.first_cause, t->bad.count,
			  t->bad.count == 1 ? "" : "s");
	if (t->unfinished > 0)
		diag_warn(diag,
			  "%s: left out %" PRIu64
			  " asynchronous scope%s with no end, such as '%.*s' "
			  "(--skip-bad ends them with the trace)",
			  t->bad.in->name, t->unfinished, t->unfinished == 1 ? "" : "s",
			  SPAN_SHOWN(span_model_string(t->model, t->first_unfinished)));
	return nesting_finish(n, r->start_ns, diag);
}

static int read_spans(struct input *in, const struct read_options *options, struct span_sink *sink,
		      struct diag *diag)
{
	struct trace_reader r = {
		.timeline = { .model = sink->model,
			      .bad = { .in = in, .skip = options->skip_bad, .salvages = true } },
	};
	struct nesting *n = nesting_new(sink, in->name, diag);
	int rc;

	if (!n)
		return -1;
	json_scan_input(&r.scanner, in);
	rc = read_all(&r, n, diag);
	nesting_free(n);
	timeline_free(&r.timeline);
	trace_event_free(&r.event);
	json_scan_free(&r.scanner);
	return rc;
}

static bool recognise(struct span head)
{
	struct diag ignored = { 0 };
	struct json_scanner s;
	bool is_array, found = false;
	int token;

	json_scan_text(&s, head, "", 1);
	token = json_scan_next(&s, &ignored);
	is_array = token == JSON_TOKEN_ARRAY;
	while (token > JSON_TOKEN_END && s.depth > 0 && !found) {
		token = json_scan_next(&s, &ignored);
		found = token == JSON_TOKEN_KEY && s.depth == 1U + is_array &&
			span_equal(s.text, is_array ? SPAN("ph") : SPAN("traceEvents"));
	}
	json_scan_free(&s);
	return found;
}

const struct format trace_format = {
	.name = "trace",
	.recognise = recognise,
	.read_spans = read_spans,
};
