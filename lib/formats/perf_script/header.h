/* header.h: the line that starts a sample: "comm pid/tid [cpu] time: period event: rest". */
#ifndef CSG_FORMATS_PERF_SCRIPT_HEADER_H
#define CSG_FORMATS_PERF_SCRIPT_HEADER_H

#include "base/buffer.h"

enum script_field {
	SCRIPT_IDS = 1,
	SCRIPT_CPU = 2,
	SCRIPT_MODE = 4,
	SCRIPT_TIME = 8,
	SCRIPT_PERIOD = 16,
	SCRIPT_EVENT = 32,
	SCRIPT_RECORD = 64, /* not a sample: rest begins with PERF_RECORD_ */
};

/* The spans lie in the line. */
struct script_header {
	unsigned fields;
	struct span command, event, rest;
	size_t event_width; /* with its padding */
	int32_t pid, tid;
	int64_t period; /* 1 if there is none, and -1 if it is too large */
};

/*
 * Any field may be absent and a command may hold anything, so this takes the reading that explains
 * most; at worst all is command. Unless ids are expected, they must be padded as perf pads them.
 */
void script_header_parse(struct span line, bool expect_ids, struct script_header *out);
/*
 * For a line with a time, quickly: replaces *shape with what stays equal from one sample of a
 * thread and event to the next, and sets the period and the rest as script_header_parse is likely
 * to.
 */
bool script_header_shape(struct span line, struct buffer *shape, int64_t *period,
			 struct span *rest);

#endif
