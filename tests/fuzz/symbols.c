/* Any bytes as a symbol, a frame, a line of a backtrace, and text with symbols in it. */
#include "fuzz.h"
#include "symbol/backtrace.h"
#include "symbol/rename.h"
#include "symbol/tidy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct name_map map = { 0 };
	struct renamer renamer = {
		.options = { .map = &map, .with_parameters = size & 1, .keep_clones = size & 2 }
	};
	struct span text = fuzz_span(data, size);
	struct backtrace_entry entry;
	struct buffer out = { 0 };
	struct diag diag = { 0 };

	tidy_symbol(&out, text);
	require((out.len == 0) == (span_trim(text).len == 0));
	if (backtrace_find(text, &entry))
		require(entry.end > text.ptr && entry.end <= text.ptr + size);
	require_ok(rename_frame(&renamer, text, &out, &diag));
	require_ok(rename_text(&renamer, text, &out, &diag));
	buffer_free(&out);
	renamer_free(&renamer);
	return 0;
}
