/* cells.h: rows and numbers as spreadsheets save them. */
#ifndef CSG_FORMATS_RESULTS_CELLS_H
#define CSG_FORMATS_RESULTS_CELLS_H

#include "base/span.h"

enum { MAX_CELLS = 256 };
/* The separator ' ' stands for any run of blanks, and this one for none. */
#define ONE_COLUMN '\n'

struct cells {
	struct span at[MAX_CELLS]; /* trimmed, and without their quotes */
	size_t count;		   /* less the empty ones at the end */
	bool overflowed;
};

void cells_split(struct cells *out, struct span line, char separator);
/* Reads a number whose decimal mark is '.' or ','. Its digits may be grouped in threes. */
bool cell_number(struct span cell, char mark, double *out);
/* With either mark. */
bool cell_is_number(struct span cell);
/* Such as "1.5 ms". */
bool cell_is_time(struct span cell);

#endif
