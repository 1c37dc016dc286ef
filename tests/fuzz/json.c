/* Any bytes as JSON. The scanner must accept what Jansson does, and unescape strings alike. */
#include <jansson.h>

#include "fuzz.h"
#include "io/json_scan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span text = fuzz_span(data, size);
	json_t *value = json_loadb(text.ptr, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	struct diag diag = { 0 };
	struct json_scanner s;
	bool too_deep = false;
	int64_t scaled;
	int token;

	json_scan_text(&s, text, "in", 1);
	while ((token = json_scan_next(&s, &diag)) > JSON_TOKEN_END) {
		too_deep |= s.depth == JSON_SCAN_MAX_DEPTH;
		if (token == JSON_TOKEN_STRING && json_is_string(value))
			require(s.text.len == json_string_length(value) &&
				memcmp(s.text.ptr, json_string_value(value), s.text.len) == 0);
		if (token == JSON_TOKEN_NUMBER && json_scan_scaled(s.text, 0, &scaled) &&
		    json_is_integer(value))
			require(scaled == json_integer_value(value));
		if (token == JSON_TOKEN_NUMBER)
			json_scan_scaled(s.text, 3, &scaled);
	}
	/* Jansson overlooks a NUL after a number or word. */
	if (token < 0)
		require(diag.located && (!value || too_deep || memchr(text.ptr, 0, size)));
	else
		require(s.depth == 0);
	json_scan_free(&s);
	json_decref(value);
	return 0;
}
