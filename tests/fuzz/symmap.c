/* Any bytes as the folded stacks that symmap renames, with their comments and second weights. */
#include "fuzz.h"
#include "symmap/filters.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct name_map map = { 0 };
	const struct rename_options options = { .map = &map };

	for (int kind = INPUT_FOLDED; kind <= INPUT_DIFF; kind++) {
		struct diag diag = { 0 };
		struct input in;

		if (input_open_memory(&in, "in", fuzz_span(data, size), &diag) < 0)
			break;
		if (filter_folded(&in, &options, (enum input_kind)kind, &diag) < 0)
			require(diag.text[0] != '\0');
		input_close(&in);
	}
	return 0;
}
