/* render.h: an analysed report in each output format. */
#ifndef CSG_BENCHSTAT_RENDER_H
#define CSG_BENCHSTAT_RENDER_H

#include "base/buffer.h"
#include "bench/report.h"

enum row_order { ROWS_AS_GROUPED, ROWS_WORST_FIRST, ROWS_BEST_FIRST };

/* Zeroed options give the tables of Go's benchstat. */
struct render_options {
	enum row_order order;
	bool changed_only;
	bool intervals; /* on changes; needs the analysis's ratio_intervals */
	bool ascii;
};

/* Appends the report to *out, and any lines for stderr to *warnings. */
typedef int renderer(const struct report *report, const struct render_options *options,
		     struct buffer *out, struct buffer *warnings, struct diag *diag);

renderer render_text, render_csv, render_markdown;
/* These always want ratio_intervals. The plot is refused if nothing was compared. */
renderer render_json, render_svg;

#endif
