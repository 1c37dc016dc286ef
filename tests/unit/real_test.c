#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "base/real.h"
#include "base/util.h"
#include "support/unit.h"

/* Short decimals, exact halves, powers of two and arbitrary bits, in turn. */
static double some_value(uint64_t *seed, int round)
{
	double whole = random_below(seed, 2000000) + 1.0, more = random_below(seed, UINT32_MAX);

	switch (round % 4) {
	case 0:
		return whole / pow(10, random_below(seed, 16));
	case 1:
		return -ldexp(whole, -(int)random_below(seed, 12));
	case 2:
		return ldexp(1, (int)random_below(seed, round % 64 == 2 ? 2098 : 1140) - 1074) +
		       (round % 64 == 2 ? 0 : ldexp(1, (int)random_below(seed, 110) - 50));
	default:
		return ldexp(whole * 0x1p32 + more, (int)random_below(seed, 130) - 110);
	}
}

TEST(shortest_has_its_layout)
{
	static const struct {
		double value;
		const char *text;
	} cases[] = {
		{ 0, "0" },
		{ -0.0, "-0" },
		{ 1200, "1200" },
		{ 0.0001, "0.0001" },
		{ 1e-5, "1e-05" },
		{ 999999.5, "999999.5" },
		{ -1234567, "-1.234567e+06" },
		{ 0.1 + 0.2, "0.30000000000000004" },
		{ 1e23, "1e+23" },
		{ 5e-324, "5e-324" },
		{ 0x1p-44, "5.684341886080802e-14" },
		{ -INFINITY, "-Inf" },
		{ NAN, "NaN" },
	};
	struct buffer b = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++, b.len = 0) {
		buffer_add_shortest(&b, cases[i].value);
		assert_string_equal(buffer_text(&b), cases[i].text);
	}
	buffer_free(&b);
}

/* The digits before any exponent, without zeros at either end. */
static uint64_t significant_digits(const char *text)
{
	uint64_t digits = 0;

	for (; *text && *text != 'e'; text++)
		if (*text >= '0')
			digits = digits * 10 + (uint64_t)(*text - '0');
	while (digits % 10 == 0)
		digits /= 10;
	return digits;
}

TEST(shortest_reads_back_and_is_no_longer_than_printf)
{
	struct buffer b = { 0 };
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++, b.len = 0) {
		double value = some_value(&seed, round);
		uint64_t ours, theirs;
		int decimals = 0;
		char text[40];

		buffer_add_shortest(&b, value);
		assert_true(strtod(buffer_text(&b), NULL) == value);
		do
			snprintf(text, sizeof text, "%.*e", decimals++, value);
		while (strtod(text, NULL) != value);
		ours = significant_digits(buffer_text(&b));
		theirs = significant_digits(text);
		assert_true(ours == theirs || ours < theirs / 5);
	}
	buffer_free(&b);
}

TEST(fixed_agrees_with_printf)
{
	struct buffer b = { 0 };
	uint64_t seed = 2;

	for (int round = 0; round < 100000; round++, b.len = 0) {
		double value = round < 20 ? 0 : some_value(&seed, round);
		int decimals = (int)random_below(&seed, 13);
		char text[400];

		snprintf(text, sizeof text, "%.*f", decimals, value);
		buffer_add_fixed(&b, value, decimals);
		assert_string_equal(buffer_text(&b), text);
	}
	buffer_free(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shortest_has_its_layout),
		cmocka_unit_test(shortest_reads_back_and_is_no_longer_than_printf),
		cmocka_unit_test(fixed_agrees_with_printf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
