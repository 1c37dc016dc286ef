/* size_lines.h: sizes as lines such as "etcd: 9820420 -> 9336980 (-4.92%)". */
#ifndef CSG_BENCHSTAT_SIZE_LINES_H
#define CSG_BENCHSTAT_SIZE_LINES_H

#include "bench/report.h"
#include "benchstat/size_files.h"

/* The rows of a report of sizes whose columns are old and new. */
void size_lines_of_report(struct buffer *out, const struct report *report);
/* For each pair of files and each section, the symbols that changed most, at most `limit`. */
int size_lines_of_symbols(struct buffer *out, const struct size_files *files, size_t limit,
			  struct diag *diag);

#endif
