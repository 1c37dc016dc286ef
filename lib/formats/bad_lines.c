#include "formats/bad_lines.h"

#include <stdarg.h>
#include <stdio.h>

int bad_line_at(struct bad_lines *bad, uint64_t line, struct diag *diag, const char *format, ...)
{
	va_list args;

	if (bad->count++ > 0 && bad->skip)
		return 0;
	bad->first_line = line;
	va_start(args, format);
	vsnprintf(bad->first_cause, sizeof bad->first_cause, format, args);
	va_end(args);
	if (bad->skip)
		return 0;
	return diag_line(diag, bad->in->name, line, "%s (--skip-bad %s)", bad->first_cause,
			 bad->salvages ? "uses what can be saved" : "skips such lines");
}

void bad_lines_report(const struct bad_lines *bad, struct diag *diag)
{
	if (bad->count > 0)
		diag_warn(diag, "%s:%" PRIu64 ": %s; skipped %" PRIu64 " malformed line%s in all",
			  bad->in->name, bad->first_line, bad->first_cause, bad->count,
			  bad->count == 1 ? "" : "s");
}
