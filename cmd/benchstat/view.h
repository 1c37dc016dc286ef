/* view.h: steps through a report's tables, with the rows that are to be shown, in their order. */
#ifndef CSG_BENCHSTAT_VIEW_H
#define CSG_BENCHSTAT_VIEW_H

#include "base/strtab.h"
#include "render.h"

enum verdict { VERDICT_SAME, VERDICT_BETTER, VERDICT_WORSE, VERDICT_CHANGED };

struct view_row {
	const struct report_row *row;
	double rank;
};

/* Set the first three fields and zero the rest. */
struct view {
	const struct report *report;
	const struct render_options *options;
	struct diag *diag;

	const struct report_table *table;
	VEC(struct view_row) rows;
	struct strtab footnotes; /* of this table, in order of first use */
};

/* Returns 1 at the next table, 0 after the last, or -1 with the view's diag set. */
int view_next(struct view *view);
/* Frees the view. Returns -1 if `status` is negative or *out has failed, and otherwise 0. */
int view_finish(struct view *view, int status, const struct buffer *out);

static inline bool view_at_first(const struct view *view)
{
	return view->table == view->report->tables;
}

/* Whether a table field differs from the table before. */
bool view_field_is_new(const struct view *view, size_t field);
/* Of a significant change by that ratio. */
enum verdict verdict_of_ratio(const struct report_table *table, double ratio);
enum verdict verdict_of_cell(const struct report_table *table, const struct report_row *row,
			     size_t column);
const char *verdict_name(enum verdict verdict);

#endif
