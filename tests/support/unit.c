#include "support/unit.h"

#include <stdlib.h>

void unit_fail(const char *text, const char *file, int line)
{
	print_error("# %s:%d: %s\n", file, line, text);
	_fail(file, line);
	abort();
}

void unit_expect_fault(bool failed, const struct diag *diag, const char *part, const char *file,
		       int line)
{
	if (!failed)
		unit_fail("the call succeeded", file, line);
	if (!strstr(diag->text, part))
		unit_fail(diag->text, file, line);
}

void unit_expect_span(struct span got, const char *want, const char *file, int line)
{
	struct diag complaint;

	if (span_equal(got, span_of(want)))
		return;
	diag_set(&complaint, "got '%.*s', expected '%s'", SPAN_SHOWN(got), want);
	unit_fail(complaint.text, file, line);
}
