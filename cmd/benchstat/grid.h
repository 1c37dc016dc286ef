/* grid.h: lines of cells, with margins and spans, laid out in columns. A zeroed grid is empty. */
#ifndef CSG_BENCHSTAT_GRID_H
#define CSG_BENCHSTAT_GRID_H

#include "base/buffer.h"

enum alignment { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

struct grid_style {
	struct span margin;
	enum alignment alignment;
	/* Private. */
	size_t margin_width;
	bool margin_shows;
};

struct grid {
	struct buffer text; /* append a cell's text here, and then put the cell */

	/* Private. */
	VEC(struct grid_cell) cells;
	VEC(struct grid_column) columns;
	size_t text_taken;
};

struct grid_style grid_style_of(struct span margin, enum alignment alignment);
/* Empties the grid and gives it that many columns. */
int grid_start(struct grid *grid, size_t column_count, struct diag *diag);
/* Lets a column widen for the cells that span it. */
void grid_let_grow(struct grid *grid, size_t column);
/* Cells go from left to right, and one in column 0 starts a line. *style must outlive them. */
void grid_put(struct grid *grid, size_t column, size_t span, const struct grid_style *style);
int grid_write(struct grid *grid, struct buffer *out, struct diag *diag);
void grid_free(struct grid *grid);

#endif
