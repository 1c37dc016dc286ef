/* events.h: the events that a text names, and their columns. */
#ifndef CSG_FORMATS_PERF_SCRIPT_EVENTS_H
#define CSG_FORMATS_PERF_SCRIPT_EVENTS_H

#include "formats/perf/columns.h"
#include "formats/perf_script/layout.h"

/* A zeroed one is empty. */
struct script_events {
	struct perf_events known;
	VEC(size_t) widths; /* by event */
	struct perf_columns columns;
};

/* Notes the events in the start of the text, since a column's name depends on the other events. */
int script_events_survey(struct script_events *e, const struct script_layout *layout,
			 struct span head, struct diag *diag);
int script_events_columns(struct script_events *e, const struct script_header *header,
			  struct profile *profile, struct event_columns *out, struct diag *diag);
void script_events_free(struct script_events *e);

#endif
