/*
 * folded.h: the columns of folded stacks. A second weight and fractions are refused unless the
 * read_options ask for them, since a sink that did not know these columns would lose them.
 */
#ifndef CSG_FORMATS_FOLDED_H
#define CSG_FORMATS_FOLDED_H

#include "formats/formats.h"

/* Values are whole, so a fraction goes into the next column, as so many parts of one. */
#define FOLDED_PARTS 1000000000

enum folded_column {
	FOLDED_WEIGHT, /* in a diff, the second number */
	FOLDED_WEIGHT_PARTS,
	FOLDED_BEFORE,
	FOLDED_BEFORE_PARTS,
	FOLDED_COLUMNS,
};

/* The unit of each is "count". */
static inline struct span folded_column_type(enum folded_column which)
{
	static const char *const types[] = { "samples", "samples-billionths", "samples-before",
					     "samples-before-billionths" };

	return span_of(types[which]);
}

/* One weight a line, even if the names end in numbers. */
extern const struct format folded_plain_format;

#endif
