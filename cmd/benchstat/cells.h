/* cells.h: the text of each kind of cell, which all the formats share. */
#ifndef CSG_BENCHSTAT_CELLS_H
#define CSG_BENCHSTAT_CELLS_H

#include "view.h"

struct scale {
	double factor;
	int decimals;
	const char *prefix;
};

/* The scale that shows a value to four digits, and the one that a row's centres share. */
struct scale scale_of_value(const struct view *view, double value);
struct scale scale_of_row(const struct view *view, const struct report_row *row);

/* "1.718µ" */
void cell_add_centre(struct buffer *out, double value, struct scale scale);
/* " ± ", and the "3%" that follows it. */
struct span cell_plus_minus(const struct view *view);
void cell_add_range(struct buffer *out, const struct view *view, struct estimate value);
/* "-17.20%", or "?" for NaN. */
void cell_add_change(struct buffer *out, double ratio);
/* "[-18.01%, -16.33%]", or nothing where there is no interval. */
void cell_add_interval(struct buffer *out, const struct view *view, struct estimate ratio);
/* Of a compared cell: its change or "~", and "p=0.002 n=6". */
void cell_add_delta(struct buffer *out, const struct report_row *row, size_t column);
void cell_add_test(struct buffer *out, const struct report_row *row, size_t column);
/* The mark of a footnote, counted from 0. */
void cell_add_mark(struct buffer *out, const struct view *view, uint32_t footnote);
/* "¹ ²". Notes that are new to the table join its footnotes. */
void cell_add_marks(struct buffer *out, struct view *view, const struct notes *notes);
/* The user's text on one line: control characters but tab are escaped, as is what -ascii bars. */
void cell_add_name(struct buffer *out, const struct view *view, struct span name);
/* The values of a column's fields, with spaces between. */
void cell_add_column_name(struct buffer *out, const struct view *view, size_t column);

enum ascii_escape { ASCII_BACKSLASH, ASCII_ENTITY };

/* If only ASCII is wanted, escapes the other characters of *out from `start` on. */
void cell_keep_ascii(struct buffer *out, const struct view *view, size_t start,
		     enum ascii_escape escape);

#endif
