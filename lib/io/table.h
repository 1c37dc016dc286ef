/* table.h: rows of results as aligned text, TSV without a header, a JSON array or CSV. */
#ifndef CSG_IO_TABLE_H
#define CSG_IO_TABLE_H

#include "base/buffer.h"

enum table_format { TABLE_TEXT, TABLE_TSV, TABLE_JSON, TABLE_CSV };

/* The first three, which every table offers, ending with NULL. */
extern const char *const table_format_names[];

struct table_column {
	const char *name; /* the heading, and the key in JSON */
	bool left_aligned;
	bool not_in_tsv;
};

/* Set the first three fields and zero the rest. Then add the cells, row after row. */
struct table {
	enum table_format format;
	const struct table_column *columns;
	size_t column_count;

	/* Private. */
	struct buffer cells; /* each ends with a newline, except in CSV */
	size_t cell_count;
	bool is_begun; /* some rows have been moved out */
};

void table_add_text(struct table *t, struct span text);
/* For text that has the escapes of TSV already, and so gets no more there. */
void table_add_escaped(struct table *t, struct span text);
/* "(none)" in text, null in JSON, and an empty field otherwise. */
void table_add_absent(struct table *t);
void table_add_integer(struct table *t, int64_t value);
/* Scaled in text, and a raw integer otherwise. */
void table_add_amount(struct table *t, int64_t value, struct span unit);
/* The same, but a number with up to three decimals where it is not scaled. value is not negative.
 */
void table_add_real(struct table *t, double value, struct span unit);
/* true or false in JSON, and 1 or 0 otherwise. */
void table_add_flag(struct table *t, bool value);
/* In text, the next cell starts with "~". */
void table_mark_estimate(struct table *t);
/* A percentage in text, and a fraction otherwise. */
void table_add_share(struct table *t, int64_t part, int64_t whole);
/* After a row: appends the rows so far to *out, unless they are text, which must be aligned. */
void table_move_rows(struct table *t, struct buffer *out);
/* Appends the rest to *out, or marks *out as failed, and frees the cells. */
void table_finish(struct table *t, struct buffer *out);

#endif
