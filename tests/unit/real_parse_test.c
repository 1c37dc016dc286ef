#include <math.h>
#include <stdio.h>

#include "base/real.h"
#include "support/unit.h"

static void expect_real(const char *text, double want)
{
	double got = NAN;

	if (real_parse(span_of(text), &got) != REAL_OK || got != want)
		fail_msg("%s gave %a, not %a", text, got, want);
}

TEST(decimals_round_as_strtod_does)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200000; round++) {
		uint32_t len = 2 + random_below(&seed, 21), point = random_below(&seed, len + 1);
		char text[24] = { 0 };

		for (uint32_t i = 0; i < len; i++)
			text[i] = (char)(i == point ? '.' : '0' + random_below(&seed, 10));
		expect_real(text, strtod(text, NULL));
	}
}

TEST(halfway_goes_to_even)
{
	expect_real("9007199254740993", 9007199254740992.0);
	expect_real("9007199254740995", 9007199254740996.0);
	expect_real("9007199254740993.001", 9007199254740994.0);
	expect_real("4503599627370496.5", 4503599627370496.0);
}

TEST(takes_the_syntax_of_go)
{
	static const char *const bad[] = { "",	 ".",  "+",    "1e",   "1,5",  "_1",	 "1_",
					   " 1", "1 ", "1__0", "0x10", "-nan", "nan(1)", "1_.5" };
	double value;

	expect_real("-1_000.5E1", -10005);
	expect_real("0x_1.8p1", 3);
	expect_real("+Infinity", INFINITY);
	expect_real("1e-999", 0);
	assert_true(real_parse(SPAN("NaN"), &value) == REAL_OK && isnan(value));
	assert_int_equal(real_parse(SPAN("1e999"), &value), REAL_OUT_OF_RANGE);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_int_equal(real_parse(span_of(bad[i]), &value), REAL_INVALID);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_round_as_strtod_does),
		cmocka_unit_test(halfway_goes_to_even),
		cmocka_unit_test(takes_the_syntax_of_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
