/* Any bytes as a runtime's map of its generated code. */
#include "symbol/jit_map.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_map map = { 0 };
	struct diag diag = { 0 };
	struct input in;

	if (input_open_memory(&in, "in", fuzz_span(data, size), &diag) < 0)
		return 0;
	if (jit_map_read(&map, &in, &diag) < 0)
		require(diag.text[0] != '\0');
	input_close(&in);
	jit_map_free(&map);
	return 0;
}
