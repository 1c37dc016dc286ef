#include "formats/results/json.h"

#include <math.h>

bool document_has_key(struct span head, struct span key)
{
	return span_starts(span_trim(head), SPAN("{")) && span_contains(head, key);
}

/* Google Benchmark writes NaN and Infinity bare, which JSON forbids. They become null. */
static void copy_as_json(struct buffer *out, struct span text)
{
	bool quoted = false;

	while (text.len > 0) {
		size_t sign = text.ptr[0] == '-', len = quoted && text.ptr[0] == '\\' ? 2 : 1;
		struct span word = span_from(text, sign);

		if (!quoted &&
		    (span_starts(word, SPAN("NaN")) || span_starts(word, SPAN("Infinity")))) {
			len = sign + (word.ptr[0] == 'N' ? strlen("NaN") : strlen("Infinity"));
			buffer_add(out, SPAN("null"));
		} else {
			len = MIN(len, text.len);
			quoted ^= text.ptr[0] == '"';
			buffer_add(out, span_head(text, len));
		}
		text = span_from(text, len);
	}
}

static int read_each(struct result_feed *feed, struct span rest, const char *key,
		     int (*read)(struct result_feed *feed, json_t *array))
{
	uint64_t lines_before = 0;
	int rc = 0;

	while (rc == 0 && span_trim(rest).len > 0) {
		json_error_t error;
		json_t *root = json_loadb(rest.ptr, rest.len,
					  JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
		json_t *array = json_object_get(root, key);

		/* Jansson gives no cause when it runs out of memory. */
		if (!root && error.text[0] == '\0')
			return diag_file(feed->diag, feed->file, "out of memory");
		if (!root)
			return diag_line(feed->diag, feed->file, lines_before + MAX(error.line, 1),
					 "the JSON is cut short or damaged: %s", error.text);
		rc = json_is_array(array) ? read(feed, array)
					  : diag_line(feed->diag, feed->file, lines_before + 1,
						      "the JSON has no array \"%s\"", key);
		json_decref(root);
		for (int i = 0; i < error.position; i++)
			lines_before += rest.ptr[i] == '\n';
		rest = span_from(rest, error.position);
	}
	return rc;
}

int documents_read(struct result_feed *feed, struct span content, const char *key,
		   int (*read)(struct result_feed *feed, json_t *array))
{
	struct buffer text = { 0 };
	int rc;

	if (!span_contains(content, SPAN("NaN")) && !span_contains(content, SPAN("Infinity")))
		return read_each(feed, content, key, read);
	copy_as_json(&text, content);
	rc = buffer_check(&text, feed->diag);
	if (rc == 0)
		rc = read_each(feed, buffer_span(&text), key, read);
	buffer_free(&text);
	return rc;
}

struct span member_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return span_of(text ? text : "");
}

double member_number(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	return json_is_number(member) ? json_number_value(member) : NAN;
}
