/*
 * folded.h: the columns of folded stacks. A second weight and fractions are refused unless the
 * read_options ask for them, since a sink that did not know these columns would lose them.
 */
#ifndef CSG_FORMATS_FOLDED_H
#define CSG_FORMATS_FOLDED_H

#include "formats/folded_line.h"
#include "formats/formats.h"

/* The parts of a fraction go into the column after its whole number. */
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
