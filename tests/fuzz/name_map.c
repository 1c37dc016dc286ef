/* Any bytes as a symbol map, which then renames its own text. */
#include "fuzz.h"
#include "symbol/rename.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct name_map map = { 0 };
	struct renamer renamer = { .options.map = &map };
	struct buffer out = { 0 };
	struct diag diag = { 0 };
	struct input in;

	if (input_open_memory(&in, "in", fuzz_span(data, size), &diag) < 0)
		return 0;
	if (name_map_read(&map, &in, &diag) < 0 ||
	    rename_text(&renamer, fuzz_span(data, size), &out, &diag) < 0)
		require(diag.text[0] != '\0');
	input_close(&in);
	buffer_free(&out);
	renamer_free(&renamer);
	name_map_free(&map);
	return 0;
}
