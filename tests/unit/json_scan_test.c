#include <jansson.h>

#include "io/json_scan.h"
#include "support/unit.h"

static json_t *value_of(int token, struct span text)
{
	if (token == JSON_TOKEN_OBJECT)
		return json_object();
	if (token == JSON_TOKEN_ARRAY)
		return json_array();
	if (token == JSON_TOKEN_STRING)
		return json_stringn_nocheck(text.ptr, text.len);
	return json_loadb(text.ptr, text.len, JSON_DECODE_ANY, NULL);
}

/* The one value that the tokens describe, or NULL. */
static json_t *build(struct json_scanner *s)
{
	json_t *open[JSON_SCAN_MAX_DEPTH + 1] = { json_array() }, *root = NULL;
	struct buffer key = { 0 };
	struct diag diag = { 0 };
	unsigned depth = 0;
	int token;

	for (; (token = json_scan_next(s, &diag)) > JSON_TOKEN_END; depth = s->depth) {
		json_t *value;

		if (token == JSON_TOKEN_KEY) {
			key.len = 0;
			buffer_add(&key, s->text);
		}
		if (token == JSON_TOKEN_KEY || token == JSON_TOKEN_CLOSE)
			continue;
		value = value_of(token, s->text);
		assert_non_null(value);
		if (json_is_object(open[depth]))
			json_object_set_new_nocheck(open[depth], buffer_text(&key), value);
		else
			json_array_append_new(open[depth], value);
		if (s->depth > depth)
			open[s->depth] = value;
	}
	if (token == JSON_TOKEN_END && json_array_size(open[0]) == 1)
		root = json_incref(json_array_get(open[0], 0));
	json_decref(open[0]);
	buffer_free(&key);
	return root;
}

/* Returns whether the text is JSON. */
static bool agrees_with_jansson(struct span text)
{
	json_error_t error;
	json_t *want = json_loadb(text.ptr, text.len, JSON_DECODE_ANY, &error), *got;
	struct diag diag = { 0 };
	struct json_scanner s;
	struct input in;

	/* jansson refuses some text that the grammar allows. */
	if (!want && (json_error_code(&error) == json_error_numeric_overflow ||
		      strstr(error.text, "invalid Unicode") || strstr(error.text, "\\u0000")))
		return false;
	assert_ok(input_open_memory(&in, "in", text, &diag));
	json_scan_input(&s, &in);
	got = build(&s);
	if (want ? !json_equal(want, got) : got != NULL)
		fail_msg("differs on %.*s", SPAN_SHOWN(span_trim(text)));
	json_decref(want);
	json_decref(got);
	json_scan_free(&s);
	input_close(&in);
	return want != NULL;
}

static void add_document(struct buffer *b, uint64_t *seed)
{
	static const char *const scalars[] = {
		"0",
		"-12",
		"3.25",
		"1e5",
		"-0.5E-3",
		"true",
		"false",
		"null",
		"\"\"",
		"\"a\\\\\\\"\\/\\b\\f\\n\\r\\t\"",
		"\"\\u0041\\u00e9\\u20AC\\ud83d\\ude00\"",
		"\"a string that is longer than two vectors\"",
	};
	char closers[40];
	size_t depth = 0;

	do {
		uint32_t choice = random_below(seed, 8);

		if (depth > 0 && choice < 3) {
			buffer_add_char(b, closers[--depth]);
			continue;
		}
		if (depth > 0 && !strchr("[{", b->at[b->len - 1]))
			buffer_add(b, span_of(choice % 2 ? "," : " ,\r\n\t"));
		if (depth > 0 && closers[depth - 1] == '}')
			buffer_printf(b, "\"k\\t%u\": ", random_below(seed, 9));
		if (depth == 0 || (choice < 5 && depth < sizeof closers)) {
			buffer_add_char(b, choice % 2 ? '[' : '{');
			closers[depth++] = choice % 2 ? ']' : '}';
		} else {
			buffer_add(b, span_of(scalars[random_below(seed, COUNT_OF(scalars))]));
		}
	} while (depth > 0);
}

TEST(documents_and_damaged_ones_read_as_in_jansson)
{
	static const char damage[] = "{}[]\",:\\ \n019-+.eEuxtn\x01";
	struct buffer b = { 0 };
	unsigned refused = 0;
	uint64_t seed = 1;

	for (int i = 0; i < 20000; i++) {
		b.len = 0;
		add_document(&b, &seed);
		assert_true(agrees_with_jansson(buffer_span(&b)));
		b.at[random_below(&seed, (uint32_t)b.len)] =
			damage[random_below(&seed, sizeof damage - 1)];
		refused += !agrees_with_jansson(buffer_span(&b));
	}
	assert_in_range(refused, 10000, 19500);
	buffer_free(&b);
}

TEST(tokens_may_cross_reads)
{
	const struct span text = SPAN("{\"key\":[-12.5e+3,\"a\\n\\ud83d\\ude00\",false,null]}");
	struct buffer b = { 0 };

	for (size_t i = 0; i <= text.len; i++) {
		b.len = 0;
		buffer_add_repeated(&b, ' ', (64 << 10) - i);
		buffer_add(&b, text);
		assert_true(agrees_with_jansson(buffer_span(&b)));
	}
	b.len = 0;
	buffer_add_char(&b, '"');
	buffer_add_repeated(&b, '\\', 1 << 19);
	buffer_add_char(&b, '"');
	assert_true(agrees_with_jansson(buffer_span(&b)));
	buffer_free(&b);
}

static int scan_all(struct json_scanner *s, struct span text, struct diag *diag)
{
	int token;

	json_scan_text(s, text, "in", 1);
	while ((token = json_scan_next(s, diag)) > JSON_TOKEN_END)
		continue;
	json_scan_free(s);
	return token;
}

TEST(faults_are_told_apart_and_placed)
{
	const struct span text = SPAN("{\"key\":[-12.5e+3,\"a\\n\\u00e9\",false,{}]}");
	char deep[JSON_SCAN_MAX_DEPTH + 1];
	struct diag diag = { 0 };
	struct json_scanner s;

	for (size_t i = 1; i < text.len; i++) {
		assert_fault(scan_all(&s, span_head(text, i), &diag), "in:1: the JSON is cut off");
		assert_true(s.cut_off);
	}
	assert_fault(scan_all(&s, SPAN("[1,\r\n2\n3]"), &diag), "in:3: bad JSON: expected a comma");
	assert_true(s.malformed && !s.cut_off);
	memset(deep, '[', sizeof deep);
	assert_fault(scan_all(&s, (struct span){ deep, sizeof deep }, &diag),
		     "more than 1024 deep");
}

TEST(half_a_surrogate_pair_is_replaced)
{
	struct diag diag = { 0 };
	struct json_scanner s;

	json_scan_text(&s, SPAN("\"\\ud83d\\u0041\\ude00\""), "in", 1);
	assert_int_equal(json_scan_next(&s, &diag), JSON_TOKEN_STRING);
	assert_span(s.text, "\uFFFDA\uFFFD");
	json_scan_free(&s);
}

TEST(numbers_scale_exactly)
{
	static const struct {
		const char *text;
		int64_t thousandths;
	} cases[] = {
		{ "0", 0 },
		{ "12", 12000 },
		{ "-1.5", -1500 },
		{ "0.0005", 1 },
		{ "0.00049", 0 },
		{ "1799076425014185.123", 1799076425014185123 },
		{ "1.25E+2", 125000 },
		{ "15e-4", 2 },
		{ "5e-4", 1 },
		{ "5e-5", 0 },
		{ "0e99999999999999999999", 0 },
		{ "9223372036854775.807", INT64_MAX },
	};
	static const char *const bad[] = { "", "-", "1.", "1x", "1e99", "9223372036854775.8075" };
	int64_t got;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(json_scan_scaled(span_of(cases[i].text), 3, &got));
		assert_int_equal(got, cases[i].thousandths);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(json_scan_scaled(span_of(bad[i]), 3, &got));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(documents_and_damaged_ones_read_as_in_jansson),
		cmocka_unit_test(tokens_may_cross_reads),
		cmocka_unit_test(faults_are_told_apart_and_placed),
		cmocka_unit_test(half_a_surrogate_pair_is_replaced),
		cmocka_unit_test(numbers_scale_exactly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
