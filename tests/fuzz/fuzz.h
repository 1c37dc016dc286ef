/* fuzz.h: what the libFuzzer targets share. */
#ifndef CSG_TESTS_FUZZ_H
#define CSG_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"
#include "io/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(holds) ((holds) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #holds))
/* This wants a `struct diag diag` in scope. */
#define require_ok(call) ((call) < 0 ? fuzz_fail(__FILE__, __LINE__, diag.text) : (void)0)

static inline _Noreturn void fuzz_fail(const char *file, int line, const char *text)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, text);
	abort();
}

static inline struct span fuzz_span(const uint8_t *data, size_t size)
{
	return (struct span){ size > 0 ? (const char *)data : "", size };
}

/* The FORMAT of a target that is run as NAME-FORMAT, or NULL. */
static inline const char *fuzz_format(void)
{
	const char *name = getenv("FUZZ_FORMAT");

	return name && *name ? name : NULL;
}

/* The caller frees it. It has no spare byte, so a sanitizer sees any read past its end. */
static inline char *fuzz_copy(struct span bytes)
{
	char *copy = malloc(MAX(bytes.len, 1));

	require(copy);
	return memcpy(copy, bytes.ptr, bytes.len);
}

#endif
