/* sheet.h: the figures that were asked for, of one measure, in their order. */
#ifndef CSG_SPANSTAT_SHEET_H
#define CSG_SPANSTAT_SHEET_H

#include "request.h"

#define PATH_SEPARATOR SPAN(" > ")

struct figure {
	int64_t integer; /* of a share, the part of the whole */
	double real;	 /* of a mean, median or standard deviation */
	bool is_estimate;
};

struct sheet_line {
	uint64_t order;
	size_t row; /* of the summary; of a split, 0 for the large items and 1 for the tail */
	struct span label; /* only for sorting by it */
};

/* The large items of a split, or its tail, as a row whose values are their exclusive ones. */
struct sheet_group {
	struct summary_row row;
	struct summary_sums sums;
};

struct sheet {
	const struct request *request;
	const struct summary *summary;
	enum measure measure;
	const struct heading *columns;
	size_t column_count;
	VEC(struct sheet_line) lines;
	size_t left_out; /* rows past the limit */
	int64_t left_out_exclusive;
	int64_t threshold; /* of a split: the least that a large item may have */
	struct sheet_group groups[2];
	struct arena arena; /* of the labels */
};

/* Call sheet_free after a failure too. */
int sheet_make(struct sheet *sheet, const struct request *request, const struct summary *summary,
	       enum measure measure, struct diag *diag);
void sheet_free(struct sheet *sheet);

static inline bool statistic_is_real(enum statistic statistic)
{
	return statistic >= STATISTIC_MEAN && statistic <= STATISTIC_SD;
}

static inline const char *sheet_group_name(const struct sheet_line *line)
{
	return line->row == 0 ? "large" : "tail";
}

/* Sets one for each column. Returns whether any is an estimate, or -1 with *diag set. */
int sheet_figures(const struct sheet *sheet, const struct sheet_line *line,
		  struct figure figures[MAX_COLUMNS], struct diag *diag);

/* In table.c. The sheets are those of one summary. A long table for stdout is written in parts. */
int render_tables(const struct sheet *sheets, size_t count, struct buffer *out, struct diag *diag);
/* In bench.c. */
int render_benchmarks(const struct sheet *sheet, struct buffer *out, struct diag *diag);

#endif
