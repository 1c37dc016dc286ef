/* lines.h: spelling the lines of an evobench log. Each function returns the end of its output. */
#ifndef CSG_PROBE_LINES_H
#define CSG_PROBE_LINES_H

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/span.h"

/* The most that a line takes apart from its text, and that escaping multiplies text by. */
enum { LINE_ROOM = 512, ESCAPE_GROWTH = 6, HEADER_ROOM = 8192 };

/* Where a thread stands, and the parts of its lines that seldom change, ready to copy. */
struct reading {
	uint64_t nanoseconds; /* since 1970 */
	struct rusage usage;
	pid_t tid;
	long counters[7];
	size_t ids_len, counters_len;
	char ids[48], counters_text[256];
};

void reading_init(struct reading *reading, pid_t pid, pid_t tid);

/* The inside of a JSON string. A byte that is not UTF-8 becomes U+FFFD. */
char *put_escaped(char *out, struct span text);
/* Start and Metadata, in at most HEADER_ROOM bytes. */
char *put_header(char *out);
/* name is already escaped. */
char *put_timing(char *out, const char *kind, struct span name, uint32_t calls, struct reading *at);
char *put_key_value(char *out, pid_t tid, struct span key, struct span value);

#endif
