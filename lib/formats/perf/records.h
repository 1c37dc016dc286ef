/* records.h: the kernel's perf records, decoded alike from a file and from a ring buffer. */
#ifndef CSG_FORMATS_PERF_RECORDS_H
#define CSG_FORMATS_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vec.h"

/* Newer than some of the kernel headers that we build with. */
enum { READ_FORMAT_LOST = 1 << 4, BRANCH_SAMPLE_COUNTERS = 1 << 19 };

struct perf_event {
	struct perf_event_attr attr;
	const char *name; /* NULL until the recording gives one */
};

/* The events of a recording, which fix the layout of its records. A zeroed one is empty. */
struct perf_events {
	VEC(struct perf_event) all;
	struct map by_id;
	struct arena names;
};

/* Which file was mapped. A record has the build id or the inode, or neither. */
struct file_identity {
	uint64_t inode, generation;
	uint32_t major, minor;
	uint8_t build_id[20];
	uint32_t build_id_size;
};

/* Spans are borrowed from the record's bytes. What the layout leaves out is 0 or empty. */
struct perf_record {
	uint32_t type;
	uint16_t misc;
	uint32_t event;
	uint32_t pid, tid;
	uint64_t time;
	union {
		struct {
			uint64_t ip, period;
			struct span chain; /* 64-bit words, leaf first, with PERF_CONTEXT marks */
			struct span counters; /* of counter_size bytes: a value, then its id */
			size_t counter_size, counter_id_at;
			struct span user_registers, user_stack;
			uint64_t user_abi;
		} sample;
		struct {
			uint64_t start, size, offset;
			struct file_identity identity;
			struct span path;
		} map;
		struct {
			uint32_t pid, tid;
		} parent;
		struct span command;
		uint64_t lost;
	};
};

/* attr may be of any version's size. ids are 64-bit words. */
int perf_events_add(struct perf_events *events, struct span attr, struct span ids,
		    struct diag *diag);
void perf_events_free(struct perf_events *events);

/* The time of a sample, where that needs no decoding; else 0. */
uint64_t perf_sample_time(const struct perf_events *events, struct span record);
/*
 * Decodes one whole record. Returns 1 for SAMPLE, MMAP, MMAP2, COMM, FORK, EXIT, LOST and
 * LOST_SAMPLES, 0 for types that do not bear on stacks, or -1 with *diag set.
 */
int perf_record_decode(const struct perf_events *events, struct cursor bytes,
		       struct perf_record *out, struct diag *diag);

#endif
