#include "base/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void diag_describe(struct diag *diag, enum diag_place place, const char *file, uint64_t at,
		   const char *format, ...)
{
	/* Built apart, so that an argument may be the previous text. */
	char text[sizeof diag->text];
	int used = 0;
	va_list args;

	if (place == DIAG_FILE)
		used = snprintf(text, sizeof text, "%.1000s: ", file);
	else if (place == DIAG_LINE)
		used = snprintf(text, sizeof text, "%.1000s:%" PRIu64 ": ", file, at);
	else if (place == DIAG_OFFSET)
		used = snprintf(text, sizeof text, "%.1000s: offset %" PRIu64 ": ", file, at);
	va_start(args, format);
	vsnprintf(text + used, sizeof text - (size_t)used, format, args);
	va_end(args);
	memcpy(diag->text, text, strlen(text) + 1);
	diag->located = place != DIAG_NOWHERE;
}

void diag_describe_errno(struct diag *diag, const char *file, const char *action)
{
	diag_describe(diag, DIAG_FILE, file, 0, "%s: %s", action, strerror(errno));
}

void diag_add_place(struct diag *diag, enum diag_place place, const char *file, uint64_t at)
{
	if (!diag->located)
		diag_describe(diag, place, file, at, "%s", diag->text);
}

void diag_warn(struct diag *diag, const char *format, ...)
{
	char text[sizeof diag->text];
	va_list args;

	if (!diag->on_warning)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	diag->on_warning(diag, text);
}
