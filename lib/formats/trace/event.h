/* event.h: one object of a trace, as text. Its members may come in any order. */
#ifndef CSG_FORMATS_TRACE_EVENT_H
#define CSG_FORMATS_TRACE_EVENT_H

#include "io/json_scan.h"

/* Nested arguments are named like "data.frames.0". Those with longer names are left out. */
enum { EVENT_MAX_ARGUMENT_NAME = 256 };

enum event_field {
	EVENT_PHASE,
	EVENT_NAME,
	EVENT_CATEGORY,
	EVENT_PID,
	EVENT_TID,
	EVENT_TIME,
	EVENT_DURATION,
	EVENT_ID,
	EVENT_LOCAL_ID,
	EVENT_ID_SCOPE,
	EVENT_FIELDS,
};

struct event_text {
	size_t start, len;
};

/* A zeroed one is ready to read into. */
struct trace_event {
	uint64_t line;
	struct event_text fields[EVENT_FIELDS]; /* empty if absent */
	VEC(struct event_text) arguments;	/* name, value, name, ... */
	struct buffer text;
};

/* Reads the rest of an object that the scanner has just opened. */
int trace_event_read(struct trace_event *e, struct json_scanner *s, struct diag *diag);
void trace_event_free(struct trace_event *e);

/* These are borrowed until the next read. */
static inline struct span trace_event_text(const struct trace_event *e, struct event_text text)
{
	return (struct span){ buffer_span(&e->text).ptr + text.start, text.len };
}

static inline struct span trace_event_field(const struct trace_event *e, enum event_field field)
{
	return trace_event_text(e, e->fields[field]);
}

/* Empty if there is none. */
struct span trace_event_argument(const struct trace_event *e, struct span name);

#endif
