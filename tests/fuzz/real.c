/* Any bytes as a number, which must agree with strtod and read back as it is written. */
#include "base/real.h"

#include <math.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer text = { 0 };
	double value, again;

	if (real_parse(fuzz_span(data, size), &value) != REAL_OK || isnan(value))
		return 0;
	for (size_t i = 0; i < size; i++)
		if (data[i] != '_')
			buffer_add_char(&text, (char)data[i]);
	require(strtod(buffer_text(&text), NULL) == value);
	text.len = 0;
	buffer_add_shortest(&text, value);
	require(real_parse(buffer_span(&text), &again) == REAL_OK && again == value);
	buffer_free(&text);
	return 0;
}
