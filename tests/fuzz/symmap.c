/* Any bytes as symmap's input: of the kind that it detects, as text, and as folded stacks. */
#include "fuzz.h"
#include "symmap/filters.h"

static int filter(struct input *in, enum input_kind kind, struct diag *diag)
{
	const struct name_map map = { 0 };
	const struct rename_options options = { .map = &map };

	if (kind != INPUT_TEXT)
		return filter_folded(in, &options, kind, diag);
	return detect_input(in, diag) < 0 ? -1 : filter_text(in, &options, diag);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool is_ready;

	/* Detection would wait for more of a stdin that is silent. */
	require(is_ready || freopen("/dev/null", "r", stdin));
	is_ready = true;
	for (int kind = INPUT_TEXT; kind <= INPUT_DIFF; kind++) {
		struct diag diag = { 0 };
		struct input in;

		if (input_open_memory(&in, "in", fuzz_span(data, size), &diag) < 0)
			break;
		if (filter(&in, (enum input_kind)kind, &diag) < 0)
			require(diag.text[0] != '\0');
		input_close(&in);
	}
	return 0;
}
