/* What `hyperfine --export-json` writes. */
#include <ctype.h>

#include "formats/results/json.h"

static bool same_word(char a, char b)
{
	return (ascii_is_digit(a) && ascii_is_digit(b)) ||
	       (isalpha((unsigned char)a) && isalpha((unsigned char)b));
}

/* The parameter whose value stands at that place in the command, or NULL. */
static const char *parameter_at(json_t *parameters, struct span command, size_t at)
{
	const char *key;
	json_t *unused;

	if (at > 0 && same_word(command.ptr[at - 1], command.ptr[at]))
		return NULL;
	json_object_foreach(parameters, key, unused) {
		struct span value = member_text(parameters, key);
		size_t end = at + value.len;

		if (value.len > 0 && span_starts(span_from(command, at), value) &&
		    (end == command.len || !same_word(command.ptr[end - 1], command.ptr[end])))
			return key;
	}
	return NULL;
}

/* "sort 20" with n=20 is "sort {n}/n=20", so that -col /n leaves the rest as one row. */
static void add_name(struct buffer *name, struct span command, json_t *parameters)
{
	enum { MAX_PARAMETERS = 64 };
	bool restore = json_object_size(parameters) <= MAX_PARAMETERS;
	const char *key;
	json_t *unused;

	for (size_t at = 0; at < command.len;) {
		key = restore ? parameter_at(parameters, command, at) : NULL;
		if (key)
			buffer_printf(name, "{%s}", key);
		else
			buffer_add_char(name, command.ptr[at]);
		at += key ? member_text(parameters, key).len : 1;
	}
	json_object_foreach(parameters, key, unused)
		buffer_printf(name, "/%s=%s", key, member_text(parameters, key).ptr);
}

static int read_runs(struct result_feed *feed, const json_t *result)
{
	const json_t *times = json_object_get(result, "times"), *time;
	size_t i, failed = 0;

	if (json_array_size(times) == 0)
		return diag_set(feed->diag, "'%s' has no \"times\"", buffer_text(&feed->name));
	json_array_foreach(times, i, time) {
		const json_t *status = json_array_get(json_object_get(result, "exit_codes"), i);
		const json_t *peak =
			json_array_get(json_object_get(result, "memory_usage_byte"), i);

		if (!json_is_number(time))
			return diag_set(feed->diag, "time %zu of '%s' is not a number", i + 1,
					buffer_text(&feed->name));
		/* A run that a signal ended has null. */
		if (json_is_null(status) || json_number_value(status) != 0)
			failed++;
		else if (feed_add(feed, json_number_value(time), SPAN("sec/op")) < 0 ||
			 (json_is_number(peak) &&
			  feed_add(feed, json_number_value(peak), SPAN("peak-RSS-bytes")) < 0))
			return -1;
	}
	if (failed > 0)
		diag_warn(feed->diag, "%s: %zu of %zu runs of '%s' failed, and are left out",
			  feed->file, failed, json_array_size(times), buffer_text(&feed->name));
	feed->sink->skipped += failed;
	return 0;
}

static int read_results(struct result_feed *feed, json_t *results)
{
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		struct span command = member_text(result, "command");

		if (!json_is_string(json_object_get(result, "command")))
			return diag_set(feed->diag, "result %zu has no \"command\"", i + 1);
		feed->name.len = 0;
		add_name(&feed->name, command, json_object_get(result, "parameters"));
		if (json_array_size(results) == 1)
			feed_name_is_lone(feed);
		if (read_runs(feed, result) < 0)
			return -1;
	}
	return 0;
}

static int read_content(struct result_feed *feed, struct span content)
{
	return documents_read(feed, content, "results", read_results);
}

static bool recognise(struct span head)
{
	return document_has_key(head, SPAN("\"results\"")) &&
	       span_contains(head, SPAN("\"command\""));
}

const struct format hyperfine_format = {
	.name = "hyperfine",
	.recognise = recognise,
	.read_results = read_content,
};
