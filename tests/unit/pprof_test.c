/* The traps of the pprof format, in messages written out byte by byte. */
#include "support/graphs.h"
#include "support/stacks.h"
#include "support/unit.h"

/* Octal escapes: a tag, then a length or a number. */
#define TYPES                                                                                      \
	"\012\004\010\001\020\002"                                                                 \
	"\012\004\010\003\020\002"
/* Indexes 0 to 7. */
#define STRINGS                                                                                    \
	"\062\000"                                                                                 \
	"\062\001a"                                                                                \
	"\062\001n"                                                                                \
	"\062\001b"                                                                                \
	"\062\004main"                                                                             \
	"\062\003mid"                                                                              \
	"\062\010.in(int)"                                                                         \
	"\062\004leaf"
#define FUNCTIONS                                                                                  \
	"\052\006\010\001\020\004\050\012"                                                         \
	"\052\004\010\002\020\005"                                                                 \
	"\052\004\010\003\020\006"                                                                 \
	"\052\004\010\144\020\007"
/* 1 is main:12; 2 is .in(int):7 inlined into mid:5; 99 is leaf. */
#define LOCATIONS                                                                                  \
	"\042\010\010\001\042\004\010\001\020\014"                                                 \
	"\042\016\010\002\042\004\010\003\020\007\042\004\010\002\020\005"                         \
	"\042\006\010\143\042\002\010\144"
#define TABLES TYPES FUNCTIONS LOCATIONS STRINGS
/* main, mid, .in(int), leaf, with the values 3 and 30. */
#define SAMPLE "\022\011\012\003\143\002\001\022\002\003\036"
#define INT64_MAX_BYTES "\377\377\377\377\377\377\377\377\177"
#define HUGE_SAMPLE "\022\014\020\000\020" INT64_MAX_BYTES

static int64_t weigh(struct span message, const char *path)
{
	struct buffer image = { 0 };
	struct diag diag = { 0 };
	struct graph g;
	int64_t weight;

	assert_ok(graphs_convert(&message, 1, NULL, &image, &diag));
	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	weight = stacks_weigh(&g, path);
	graph_close(&g);
	buffer_free(&image);
	return weight;
}

static void expect_refusal(struct span message, const char *cause)
{
	struct buffer image = { 0 };
	struct diag diag = { 0 };

	assert_fault(graphs_convert(&message, 1, &pprof_format, &image, &diag), cause);
	assert_non_null(strstr(diag.text, "in: offset "));
}

TEST(every_encoding_gives_the_same_stack)
{
	const struct span messages[] = {
		SPAN(TABLES SAMPLE),
		SPAN(SAMPLE STRINGS LOCATIONS FUNCTIONS TYPES),
		SPAN(STRINGS SAMPLE TYPES LOCATIONS FUNCTIONS),
		/* Unpacked, then in several runs. */
		SPAN(TABLES "\022\012\010\143\010\002\010\001\020\003\020\036"),
		SPAN(TABLES "\022\013\020\003\012\002\143\002\022\001\036\010\001"),
		/* Unknown fields of each wire type. */
		SPAN("\240\001\005"
		     "\241\001abcdefgh" TABLES "\242\001\002hi" SAMPLE "\245\001abcd"),
		SPAN(TABLES "\022\013\170\001\012\003\143\002\001\022\002\003\036"),
	};

	for (size_t i = 0; i < COUNT_OF(messages); i++)
		assert_int_equal(weigh(messages[i], "main:+2;mid:5;.in(int):7;leaf"), 30);
}

TEST(values_add_up_in_the_default_column)
{
	assert_int_equal(weigh(SPAN(TABLES SAMPLE SAMPLE), "leaf"), 60);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\160\001"), "leaf"), 3);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\160\004"), "leaf"), 30);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\022\017\010\001\020\000\020"
						  "\377\377\377\377\377\377\377\377\377\001"),
			       "main"),
			 29);
}

TEST(a_location_without_lines_is_named_after_its_mapping)
{
	const struct span message = SPAN(TABLES "\062\006/x/lib"
						"\032\004\010\001\050\010"
						"\042\004\010\005\020\001"
						"\042\002\010\006"
						"\022\010\012\002\005\006\022\002\001\002");

	assert_int_equal(weigh(message, "<unknown>;[lib]"), 2);
}

TEST(drop_frames_cuts_the_leaf_end)
{
	const struct span inlined = SPAN(TABLES SAMPLE "\062\002in"
						       "\070\010");

	assert_int_equal(weigh(inlined, "main;mid"), 30);
	assert_int_equal(weigh(inlined, ".in(int)"), 0);
	assert_int_equal(weigh(inlined, "leaf"), 0);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\070\005"), "mid"), 0);
	/* Kept, at the root end, and matched only in part. */
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\070\005\100\005"), "leaf"), 30);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\070\004"), "main;mid"), 30);
	assert_int_equal(weigh(SPAN(TABLES SAMPLE "\070\001"), "leaf"), 30);
}

TEST(contradictions_are_refused)
{
	expect_refusal(SPAN(TABLES "\052\002\020\004"), "function has no id");
	expect_refusal(SPAN(TABLES "\052\002\010\144"), "two functions have id 100");
	expect_refusal(SPAN(TABLES "\042\002\010\001"), "two locations have id 1");
	expect_refusal(SPAN(TABLES "\042\006\010\007\042\002\010\011"), "function 9 is missing");
	expect_refusal(SPAN(TABLES "\022\006\010\003\020\001\020\001"), "location 3 is missing");
	expect_refusal(SPAN(TABLES "\052\004\010\011\020\010"), "string 8");
	expect_refusal(SPAN("\062\001x" TABLES), "first string");
	expect_refusal(SPAN(TABLES "\022\002\020\001"), "1 values for 2");
	expect_refusal(SPAN(TABLES "\022\005\022\003\001\001\001"), "3 values for 2");
	expect_refusal(SPAN(TABLES "\022\005\022\003\001\001\201"), "does not end");
	expect_refusal(SPAN(TABLES HUGE_SAMPLE SAMPLE), "does not fit");
	expect_refusal(SPAN(TABLES SAMPLE TABLES SAMPLE), "cat");
	expect_refusal(SPAN(TABLES "\243\001"), "damaged");
	expect_refusal(SPAN(TABLES "\062\001("
				   "\070\010"),
		       "(");
}

/* With the strings last, as Go writes them, no prefix is a whole profile. */
TEST(every_truncation_is_refused)
{
	const struct span message = SPAN(SAMPLE TABLES);

	for (size_t len = 0; len < message.len; len++)
		expect_refusal(span_head(message, len), "cut short");
}

/* That is what follows the comments of a perf script without samples. */
TEST(nothing_is_not_recognised)
{
	static const char before[1];

	assert_null(format_recognise((struct span){ before + 1, 0 }, FORMAT_SAMPLES));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_encoding_gives_the_same_stack),
		cmocka_unit_test(values_add_up_in_the_default_column),
		cmocka_unit_test(a_location_without_lines_is_named_after_its_mapping),
		cmocka_unit_test(drop_frames_cuts_the_leaf_end),
		cmocka_unit_test(contradictions_are_refused),
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(nothing_is_not_recognised),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
