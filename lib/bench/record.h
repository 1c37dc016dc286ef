/* record.h: what a reader of benchmark results feeds. Every span is borrowed for the call. */
#ifndef CSG_BENCH_RECORD_H
#define CSG_BENCH_RECORD_H

#include "base/buffer.h"

struct measurement {
	double value;
	struct span unit; /* as in Go's format, before tidying: "ns/op", "B/op", "MB/s" */
};

/* One run of one benchmark. */
struct bench_record {
	struct span name; /* as in Go's format, less "Benchmark": "Sort/size=10-8" */
	const struct measurement *measurements;
	size_t count;
};

/* The first member of a consumer's own struct. Each callback returns 0, or -1 with *diag set. */
struct record_sink {
	/* Holds for the later records of this input. An empty value unsets the key. */
	int (*set_config)(struct record_sink *sink, struct span key, struct span value,
			  struct diag *diag);
	/*
	 * Says "assume" is "exact", or "better" is "higher" or "lower", for all inputs. If the key
	 * has another value already, that stays: it returns 1 with the complaint in *diag.
	 */
	int (*describe_unit)(struct record_sink *sink, struct span unit, struct span key,
			     struct span value, struct diag *diag);
	int (*add_record)(struct record_sink *sink, const struct bench_record *record,
			  struct diag *diag);
	/* Readers count here the malformed lines and failed runs that they warned of and left out.
	 */
	uint64_t skipped;
	/*
	 * If set, inputs of other tools that hold one benchmark each, such as "./old" and "./new",
	 * all give it the name of the first, which is kept here. Borrowed.
	 */
	struct buffer *lone_name;
};

/* Says that the unit is exact, and that less of it is better. */
int record_describe_size(struct record_sink *sink, struct span unit, struct diag *diag);

#endif
