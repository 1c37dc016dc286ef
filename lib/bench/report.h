/*
 * report.h: benchmark results as tables, whatever they were read from and however they are shown.
 * Grouping fills in the shape and the samples, and analysis the rest. The arena owns what is
 * not borrowed from the grouping.
 */
#ifndef CSG_BENCH_REPORT_H
#define CSG_BENCH_REPORT_H

#include "base/arena.h"
#include "stats/sample.h"

enum direction { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/* Warnings in the order in which they are shown. */
struct notes {
	const char *text[3];
	uint32_t count;
};

struct report_cell {
	double *samples;    /* analysis may reorder them */
	size_t count;	    /* 0 where the row has nothing in this column */
	struct notes notes; /* grouping may add the first, on benchmarks that vary */

	/* By analysis: */
	struct estimate value;
	bool compared; /* with a baseline cell; the rest holds only then */
	bool significant;
	double p; /* NaN for an exact unit, or with a NaN sample */
	double uncorrected_p;
	struct estimate ratio; /* of this to the baseline; NaN where there is none */
	struct notes comparison_notes;
};

struct report_column {
	const struct span *key; /* a value for each of the report's column_fields */

	/* By analysis; NaN where undefined. */
	double geomean;
	struct estimate geomean_ratio;
	struct notes notes;
};

struct report_row {
	struct span label;
	struct report_cell *cells; /* one for each column; the first is the baseline */
};

struct report_table {
	const struct span *key; /* a value for each of the report's table_fields */
	struct span unit;	/* tidied */
	bool binary;		/* scaled by powers of 1024 */
	bool exact;
	enum direction better;
	struct report_column *columns;
	struct report_row *rows;
	size_t column_count, row_count;
};

struct report {
	const struct span *table_fields, *column_fields; /* their names, the unit aside */
	size_t table_field_count, column_field_count;
	struct report_table *tables;
	size_t table_count;
	struct arena arena;
};

enum correction { CORRECTION_NONE, CORRECTION_HOLM };

struct analysis_options {
	double alpha, confidence;
	enum correction correction; /* of p and significant, over all the report's comparisons */
	bool ratio_intervals;	    /* otherwise, to save time, a ratio has only its centre */
};

int report_analyse(struct report *report, const struct analysis_options *options,
		   struct diag *diag);

#endif
