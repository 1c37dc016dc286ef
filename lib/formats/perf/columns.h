/* columns.h: the two columns of each perf event: its summed periods and its number of samples. */
#ifndef CSG_FORMATS_PERF_COLUMNS_H
#define CSG_FORMATS_PERF_COLUMNS_H

#include "formats/perf/records.h"
#include "profile/sink.h"

struct event_columns {
	uint32_t period, count; /* NO_ID for an event that takes no samples */
};

/* A zeroed one is empty. */
struct perf_columns {
	VEC(struct event_columns) by_event;
	VEC(struct recording_column) all;
	struct column period_type;
	int64_t period;
};

/* Adds the columns of those events that have none yet. */
int perf_columns_update(struct perf_columns *columns, const struct perf_events *events,
			struct profile *profile, struct diag *diag);
void perf_columns_free(struct perf_columns *columns);

#endif
