/* Alignment of made-up functions, in which a character stands for a line and a space for a blank.
 */
#include "advice/align.h"
#include "support/unit.h"

enum { MAX_LINES = 60 };

static struct diag diag;

/* A line is known by its letter; a capital has the same columns, but other blocks. */
static struct code code_of(const char *text)
{
	struct code code = { 0 };
	struct code_function function = { 0 };

	for (uint32_t i = 0; text[i]; i++) {
		struct code_line line = { .place = i << 16,
					  .bytes = 10,
					  .marks = (uint64_t)1 << text[i] % 32,
					  .shape = (uint64_t)text[i] };

		if (text[i] == ' ')
			continue;
		assert_ok(vec_push(&code.lines, line, &diag));
		assert_ok(vec_push(&code.line_keys, line.place, &diag));
		function.end_line++;
	}
	assert_ok(vec_push(&code.functions, function, &diag));
	return code;
}

/* Returns the new text with . for each line that is new, and ~ for each that is not intact. */
static const char *aligned(const char *before, const char *after)
{
	static char out[2 * MAX_LINES + 1];
	struct code old = code_of(before), new = code_of(after);
	struct alignment a = { 0 };

	assert_ok(alignment_init(&a, &old, &new, &diag));
	assert_true(alignment_add(&a, (struct version){ &old, 0 }, (struct version){ &new, 0 },
				  &diag) >= 0);
	memset(out, 0, sizeof out);
	for (size_t i = 0; after[i]; i++)
		out[i] = after[i] == ' ' ? ' ' : '.';
	for (uint32_t i = 0; i < old.lines.len; i++) {
		uint32_t line = alignment_find(&a, &new, i, 0, 0);

		if (line != NO_ID)
			out[place_offset(new.lines.at[line].place)] =
				(char)(a.is_intact.at[line]
					       ? before[place_offset(old.lines.at[i].place)]
					       : '~');
	}
	alignment_free(&a);
	code_free(&old);
	code_free(&new);
	return out;
}

TEST(lines_are_followed_past_insertions_and_deletions)
{
	assert_string_equal(aligned("abcdef", "ax  bcyef"), "a.  bc.ef");
}

TEST(a_line_that_changed_within_is_found_but_not_intact)
{
	assert_string_equal(aligned("abc", "aBc"), "a~c");
}

TEST(spacing_tells_lookalikes_apart)
{
	assert_string_equal(aligned("x aa ay", "xa   aa ay"), "x.   aa ay");
}

TEST(a_rewritten_function_is_not_aligned)
{
	assert_string_equal(aligned("abcd", "axyzd"), ".....");
	assert_string_equal(aligned("", "ab"), "..");
}

TEST(every_line_survives_random_insertions)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		char before[MAX_LINES + 1] = "", after[2 * MAX_LINES + 1] = "";
		char wanted[2 * MAX_LINES + 1] = "";

		for (size_t i = 0, n = 0; i < MAX_LINES; i++, n++) {
			if (random_below(&seed, 5) == 0) {
				after[n] = 'z';
				wanted[n++] = '.';
			}
			before[i] = after[n] = wanted[n] = (char)('a' + random_below(&seed, 6));
		}
		assert_string_equal(aligned(before, after), wanted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_followed_past_insertions_and_deletions),
		cmocka_unit_test(a_line_that_changed_within_is_found_but_not_intact),
		cmocka_unit_test(spacing_tells_lookalikes_apart),
		cmocka_unit_test(a_rewritten_function_is_not_aligned),
		cmocka_unit_test(every_line_survives_random_insertions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
