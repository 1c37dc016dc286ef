/* grouping.h: a sink of benchmark records that sorts their samples into the cells of a report. */
#ifndef CSG_BENCH_GROUPING_H
#define CSG_BENCH_GROUPING_H

#include "bench/record.h"

/* The expressions, in the languages of benchstat(1). They must outlive the grouping. */
struct grouping_options {
	const char *filter, *table, *row, *column, *ignore;
};

struct grouping;
struct report;

/* Returns NULL with *diag set on failure. */
struct grouping *grouping_new(const struct grouping_options *options, struct diag *diag);
/* Starts an input, whose key .file is `label`. Returns the sink for it, or NULL with *diag set. */
struct record_sink *grouping_start_input(struct grouping *g, struct span label, struct diag *diag);
/* How many records all inputs have given so far, kept or not. */
uint64_t grouping_record_count(const struct grouping *g);
/* Ends all input. Fills a zeroed report, which borrows text and samples until grouping_free. */
int grouping_finish(struct grouping *g, struct report *report, struct diag *diag);
/* Accepts NULL. */
void grouping_free(struct grouping *g);

#endif
