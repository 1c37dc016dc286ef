/* bad_lines.h: what every reader of text does about a malformed line. */
#ifndef CSG_FORMATS_BAD_LINES_H
#define CSG_FORMATS_BAD_LINES_H

#include "io/input.h"

#define BAD_LINE_HAS_RETURN "a carriage return within the line; end lines with LF or CRLF"

/* Set the first three fields and zero the rest. */
struct bad_lines {
	const struct input *in;
	bool skip;
	bool salvages; /* lines depend on each other, so to skip is more than to leave one out */
	uint64_t count;
	uint64_t first_line;
	char first_cause[400];
};

/* Returns -1 with the line and the cause in *diag or, when skipping, counts it and returns 0. */
PRINTF_LIKE(4)
int bad_line_at(struct bad_lines *bad, uint64_t line, struct diag *diag, const char *format, ...);
/* The same for the line last read. */
#define bad_line(bad, diag, ...) bad_line_at(bad, (bad)->in->line, diag, __VA_ARGS__)
/* Warns of the skipped lines, if there are any. Call it at the end of the input. */
void bad_lines_report(const struct bad_lines *bad, struct diag *diag);

#endif
