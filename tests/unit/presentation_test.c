/* Escapes, amounts and tables. */
#include "io/amount.h"
#include "io/escape.h"
#include "io/table.h"
#include "support/unit.h"

/* `call` appends to a buffer named out. */
#define assert_writes(call, want)                                                                  \
	do {                                                                                       \
		struct buffer out = { 0 };                                                         \
		call;                                                                              \
		assert_span(buffer_span(&out), want);                                              \
		buffer_free(&out);                                                                 \
	} while (0)

TEST(escapes_keep_text_in_one_piece)
{
	assert_writes(escape_tsv(&out, SPAN("12345678\t\n\r\\\"")), "12345678\\t\\n\\r\\\\\"");
	assert_writes(unescape_tsv(&out, SPAN("\\\"\\x\\")), "\"\\x\\");
	assert_writes(escape_visible(&out, SPAN("\033[1m\177\303\251")), "\\x1b[1m\\x7f\303\251");
	assert_writes(escape_json(&out, SPAN("\"\\\n\303\251\377")),
		      "\"\\\"\\\\\\u000a\303\251\\ufffd\"");
	assert_writes(escape_json(&out, SPAN("\300\200")), "\"\\ufffd\\ufffd\"");
	assert_writes(escape_json(&out, SPAN("\355\240\200")), "\"\\ufffd\\ufffd\\ufffd\"");
}

TEST(any_byte_at_any_place_survives_tsv)
{
	for (unsigned i = 0; i < 256 * 20; i++) {
		struct buffer escaped = { 0 }, back = { 0 };
		char text[20];

		memset(text, 'n', sizeof text);
		text[i % 20] = (char)(i / 20);
		escape_tsv(&escaped, (struct span){ text, sizeof text });
		assert_null(strpbrk(buffer_text(&escaped), "\t\n\r"));
		unescape_tsv(&back, buffer_span(&escaped));
		assert_true(span_equal(buffer_span(&back), (struct span){ text, sizeof text }));
		buffer_free(&escaped);
		buffer_free(&back);
	}
}

TEST(amounts_are_scaled_and_rounded)
{
	assert_writes(amount_add(&out, 0, SPAN("bytes")), "0");
	assert_writes(amount_add(&out, 100, SPAN("milliseconds")), "100ms");
	assert_writes(amount_add(&out, -1500000000, SPAN("nanoseconds")), "-1.5s");
	assert_writes(amount_add(&out, 12544, SPAN("kilobytes")), "12.25MiB");
	assert_writes(amount_add(&out, INT64_MIN, SPAN("count")), "-9223372036854775808");
	assert_writes(amount_add_fraction(&out, 2, 3), "0.666667");
	assert_writes(amount_add_fraction(&out, INT64_MAX, INT64_MAX), "1.000000");
	assert_writes(amount_add_fraction(&out, -1, INT64_MAX), "0.000000");
	assert_writes(amount_add_fraction(&out, 1, 0), "0.000000");
	assert_writes(amount_add_percent(&out, -15, 41), "-36.59%");
}

TEST(xml_holds_only_what_it_may)
{
	assert_writes(escape_xml(&out, SPAN("a<b>&\"'\t\n\303\251]]>")),
		      "a&lt;b&gt;&amp;&quot;&#39;&#9;&#10;\303\251]]&gt;");
	/* NUL, escape, a C1 control, U+FFFF and a byte that is not UTF-8. */
	assert_writes(escape_xml(&out, SPAN("\0\033\302\205\357\277\277\377")),
		      "\357\277\275\357\277\275\357\277\275\357\277\275\357\277\275");
}

static void add_table(struct buffer *out, enum table_format format, int rows)
{
	static const struct table_column columns[] = {
		{ .name = "name", .left_aligned = true },
		{ .name = "share", .not_in_tsv = true },
		{ .name = "size" },
	};
	struct table t = { .format = format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) };

	for (int i = 0; i < rows; i++) {
		table_add_text(&t, i == 0 ? SPAN("\303\251\n") : SPAN(""));
		table_add_share(&t, i, 2);
		table_add_amount(&t, 2048, SPAN("bytes"));
	}
	table_finish(&t, out);
}

TEST(tables_come_in_three_formats)
{
	assert_writes(add_table(&out, TABLE_TEXT, 2), "name    share  size\n"
						      "\303\251\\x0a   0.00%  2KiB\n"
						      "       50.00%  2KiB\n");
	assert_writes(add_table(&out, TABLE_TSV, 2), "\303\251\\n\t2048\n\t2048\n");
	assert_writes(add_table(&out, TABLE_JSON, 2),
		      "[\n{\"name\":\"\303\251\\u000a\",\"share\":0.000000,\"size\":2048},"
		      "\n{\"name\":\"\",\"share\":0.500000,\"size\":2048}\n]\n");
	assert_writes(add_table(&out, TABLE_TSV, 0), "");
	assert_writes(add_table(&out, TABLE_JSON, 0), "[]\n");
}

TEST(a_mark_is_escaped_at_every_offset)
{
	static const struct {
		void (*escape)(struct buffer *out, struct span text);
		const char *mark, *escaped, *quote;
	} cases[] = {
		{ escape_xml, "'", "&#39;", "" },
		{ escape_xml, "\303\251<", "\303\251&lt;", "" },
		{ escape_json, "\\", "\\\\", "\"" },
		{ escape_json, "\377", "\\ufffd", "\"" },
		{ escape_csv, "\303\251,", "\303\251,", "\"" },
		{ escape_visible, "\177", "\\x7f", "" },
	};
	const char *filler = "abcdefghijklmnopqrstuvwxyzabcdefghijklmn";
	struct buffer text = { 0 }, want = { 0 }, out = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		for (int at = 0; at <= (int)strlen(filler); at++) {
			text.len = want.len = out.len = 0;
			buffer_printf(&text, "%.*s%s%s", at, filler, cases[i].mark, filler + at);
			buffer_printf(&want, "%s%.*s%s%s%s", cases[i].quote, at, filler,
				      cases[i].escaped, filler + at, cases[i].quote);
			cases[i].escape(&out, buffer_span(&text));
			assert_span(buffer_span(&out), buffer_text(&want));
		}
	buffer_free(&text);
	buffer_free(&want);
	buffer_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mark_is_escaped_at_every_offset),
		cmocka_unit_test(escapes_keep_text_in_one_piece),
		cmocka_unit_test(any_byte_at_any_place_survives_tsv),
		cmocka_unit_test(xml_holds_only_what_it_may),
		cmocka_unit_test(amounts_are_scaled_and_rounded),
		cmocka_unit_test(tables_come_in_three_formats),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
