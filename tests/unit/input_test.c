/* Reading content through its encodings. */
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/buffer.h"
#include "io/input.h"
#include "support/unit.h"

static void add_gzip(struct buffer *out, struct span text)
{
	char packed[4096];
	z_stream z = { .next_in = (const Bytef *)text.ptr,
		       .avail_in = (uInt)text.len,
		       .next_out = (Bytef *)packed,
		       .avail_out = sizeof packed };

	assert_int_equal(deflateInit2(&z, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
	assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
	buffer_add(out, (struct span){ packed, z.total_out });
	deflateEnd(&z);
}

static void add_zstd(struct buffer *out, struct span text)
{
	char packed[4096];
	size_t len = ZSTD_compress(packed, sizeof packed, text.ptr, text.len, 1);

	assert_false(ZSTD_isError(len));
	buffer_add(out, (struct span){ packed, len });
}

static void (*const packers[])(struct buffer *, struct span) = { add_gzip, add_zstd };

/* Appends each line and a bar to *joined, unless that is NULL. */
static int read_lines(struct span content, struct buffer *joined, struct diag *diag)
{
	struct span line;
	struct input in;
	int rc;

	if (input_open_memory(&in, "in", content, diag) < 0)
		return -1;
	while ((rc = input_line(&in, &line, diag)) > 0)
		if (joined)
			buffer_printf(joined, "%.*s|", (int)line.len, line.ptr);
	input_close(&in);
	return rc;
}

static void expect_lines(struct span content, const char *want)
{
	struct buffer joined = { 0 };
	struct diag diag = { 0 };

	assert_ok(read_lines(content, &joined, &diag));
	assert_span(buffer_span(&joined), want);
	buffer_free(&joined);
}

TEST(every_form_of_a_text_gives_the_same_lines)
{
	const struct span forms[] = {
		SPAN("a\n\n\303\251\n"),
		SPAN("a\r\n\r\n\303\251\r\n"),
		SPAN("a\n\n\303\251"),
		SPAN("\357\273\277a\n\n\303\251\n"),
		SPAN("\377\376a\0\r\0\n\0\n\0\351\0"),
		SPAN("\376\377\0a\0\n\0\n\0\351\0\n"),
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		expect_lines(forms[i], "a||\303\251|");
		for (size_t p = 0; p < COUNT_OF(packers); p++) {
			for (size_t cut = 0; cut <= forms[i].len; cut++) {
				struct buffer members = { 0 };

				packers[p](&members, span_head(forms[i], cut));
				packers[p](&members, span_from(forms[i], cut));
				expect_lines(buffer_span(&members), "a||\303\251|");
				buffer_free(&members);
			}
		}
	}
	expect_lines(SPAN(""), "");
}

TEST(cut_or_damaged_encodings_are_refused)
{
	struct diag diag = { 0 };

	for (size_t p = 0; p < COUNT_OF(packers); p++) {
		struct buffer packed = { 0 };

		packers[p](&packed, SPAN("one line\nand another line\n"));
		for (size_t len = 4; len < packed.len; len++)
			assert_fault(read_lines((struct span){ packed.at, len }, NULL, &diag),
				     "cut short");
		buffer_add(&packed, SPAN("more than belongs"));
		assert_fault(read_lines(buffer_span(&packed), NULL, &diag), "in: offset ");
		buffer_free(&packed);
	}
	assert_fault(read_lines(SPAN("\377\376a\0b"), NULL, &diag), "cut short");
	assert_fault(read_lines(SPAN("\377\376\0\334a\0"), NULL, &diag), "damaged UTF-16");
}

TEST(a_long_line_is_whole_up_to_the_limit)
{
	struct buffer text = { 0 }, packed = { 0 };
	struct diag diag = { 0 };

	buffer_add_repeated(&text, 'x', 1 << 20);
	add_gzip(&packed, buffer_span(&text));
	buffer_add_char(&text, '|');
	expect_lines(buffer_span(&packed), buffer_text(&text));
	buffer_add_repeated(&text, 'x', INPUT_MAX_LINE - text.len);
	assert_ok(read_lines(buffer_span(&text), NULL, &diag));
	buffer_add_char(&text, 'x');
	assert_fault(read_lines(buffer_span(&text), NULL, &diag), "in:1: the line is longer");
	buffer_free(&text);
	buffer_free(&packed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_of_a_text_gives_the_same_lines),
		cmocka_unit_test(cut_or_damaged_encodings_are_refused),
		cmocka_unit_test(a_long_line_is_whole_up_to_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
