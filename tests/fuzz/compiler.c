/* Any bytes as a C compiler's list of macros, and as the source of Go's inliner. Nothing is run. */
#include "advice/backend.h"
#include "advice/go/toolchain.h"
#include "fuzz.h"

static void read_macros(struct span text)
{
	struct compiler cc = { .macros = { .at = fuzz_copy(text), .len = text.len } };
	int claims = clang_backend.recognises(&cc) + early_gcc_backend.recognises(&cc) +
		     gcc_backend.recognises(&cc);

	require(claims == 0 || span_contains(text, SPAN("#define __")));
	compiler_free(&cc);
}

/* The hook's call must move no line. */
static void add_hook_call(struct span source)
{
	struct buffer changed = { 0 };
	struct diag diag = { 0 };
	struct span rest, before, after;

	if (toolchain_add_hook_call(&changed, source, "in", &diag) == 0) {
		require(changed.len > source.len);
		for (rest = buffer_span(&changed); span_next(&source, '\n', &before);)
			require(span_next(&rest, '\n', &after) && span_starts(after, before));
		require(rest.len == 0);
	}
	buffer_free(&changed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_macros(fuzz_span(data, size));
	add_hook_call(fuzz_span(data, size));
	return 0;
}
