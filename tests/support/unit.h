/* unit.h: cmocka, and what many unit tests share. */
#ifndef CSG_TESTS_UNIT_H
#define CSG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/diag.h"
#include "base/random.h"
#include "base/util.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* These want a `struct diag diag` in scope. */
#define assert_ok(call) ((call) < 0 ? unit_fail(diag.text, __FILE__, __LINE__) : (void)0)
#define assert_fault(call, part) unit_expect_fault((call) < 0, &diag, part, __FILE__, __LINE__)
#define assert_span(got, want) unit_expect_span(got, want, __FILE__, __LINE__)

_Noreturn void unit_fail(const char *text, const char *file, int line);
void unit_expect_fault(bool failed, const struct diag *diag, const char *part, const char *file,
		       int line);
void unit_expect_span(struct span got, const char *want, const char *file, int line);

#endif
