/* Values of everyday size are converted exactly in 128 bits; libc, far slower, does the rest. */
#include "base/real.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/util.h"

__extension__ typedef unsigned __int128 wide;

enum { MOST_POWER = 31, MOST_DECIMALS = 10, FRACTION_BITS = DBL_MANT_DIG - 1 };

/* mantissa * 2^exponent */
struct binary {
	uint64_t mantissa;
	int exponent;
};

/* digits * 10^exponent */
struct decimal {
	uint64_t digits;
	int exponent;
};

/* Of the magnitude. A subnormal value, or zero, comes out as some other tiny one. */
static struct binary binary_of(double value)
{
	const uint64_t hidden = (uint64_t)1 << FRACTION_BITS;
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	return (struct binary){ (bits & (hidden - 1)) | hidden,
				(int)(bits >> FRACTION_BITS & 0x7ff) - 1023 - FRACTION_BITS };
}

static wide power_of_five(int power)
{
	wide result = 1;

	for (uint64_t square = 5; power > 0; power >>= 1, square *= square)
		result *= power & 1 ? square : 1;
	return result;
}

/* The floor of n * 2^exponent, which must fit. */
static uint64_t shifted(wide n, int exponent, bool *exact)
{
	int right = MIN(-exponent, 127);

	*exact = right <= 0 || n >> right << right == n;
	return (uint64_t)(right <= 0 ? n << exponent : n >> right);
}

/* n / unit to the nearest, or to even. unit is even; `exact` is false if n had been cut short. */
static uint64_t rounded(uint64_t n, bool exact, uint64_t unit)
{
	uint64_t whole = n / unit, rest = n % unit;

	return whole + (rest > unit / 2 || (rest == unit / 2 && (!exact || whole % 2 == 1)));
}

/*
 * Scales the value to 18 or 19 digits, with the range that reads back as it, and drops digits
 * while the range still holds a whole number.
 */
static bool shortest_by_integers(double value, struct decimal *out)
{
	struct binary v = binary_of(value);
	int power = 17 - (int)floor((v.exponent + FRACTION_BITS) * (M_LN2 / M_LN10));
	int shift = v.exponent + power - 2;
	bool ends_count = v.mantissa % 2 == 0, exact;
	uint64_t low, high, middle, unit = 1;
	wide quarter, scaled;

	if (power < 0 || power > MOST_POWER)
		return false;
	quarter = power_of_five(power);
	scaled = quarter * v.mantissa * 4;
	/* Below a power of two, doubles lie twice as close. */
	low = shifted(scaled - quarter * (v.mantissa & (v.mantissa - 1) ? 2 : 1), shift, &exact);
	low += !(exact && ends_count);
	high = shifted(scaled + quarter * 2, shift, &exact);
	high -= exact && !ends_count;
	middle = shifted(scaled, shift, &exact);
	for (; (low + 9) / 10 <= high / 10; power--, unit *= 10) {
		low = (low + 9) / 10;
		high /= 10;
	}
	middle = rounded(middle, exact, unit);
	*out = (struct decimal){ MIN(MAX(middle, low), high), -power };
	return true;
}

static struct decimal shortest_by_trial(double value)
{
	for (int decimals = 0;; decimals++) {
		struct decimal d = { 0 };
		char text[40], *at = text;

		snprintf(text, sizeof text, "%.*e", decimals, value);
		for (; *at != 'e'; at++)
			d.digits = *at == '.' ? d.digits : d.digits * 10 + (uint64_t)(*at - '0');
		d.exponent = (int)strtol(at + 1, NULL, 10) - decimals;
		/* At a power of two, the farther neighbour above may read back alone. */
		for (int tries = 0; tries < 2; tries++, d.digits++) {
			snprintf(text, sizeof text, "%" PRIu64 "e%d", d.digits, d.exponent);
			if (strtod(text, NULL) == value)
				return d;
		}
	}
}

static void add_with_point(struct buffer *b, uint64_t digits, int decimals)
{
	char text[48], *end = text + sizeof text, *at = end;

	for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
		if (place == decimals && place > 0)
			*--at = '.';
		*--at = (char)('0' + digits % 10);
	}
	buffer_add(b, (struct span){ at, (size_t)(end - at) });
}

/* Returns whether digits are to follow. */
static bool add_start(struct buffer *b, double value)
{
	if (isnan(value))
		buffer_add(b, SPAN("NaN"));
	else if (isinf(value))
		buffer_add(b, value > 0 ? SPAN("+Inf") : SPAN("-Inf"));
	else if (signbit(value))
		buffer_add_char(b, '-');
	return isfinite(value);
}

void buffer_add_shortest(struct buffer *b, double value)
{
	struct decimal d = { 0 };
	int leading;

	if (!add_start(b, value))
		return;
	if (value != 0 && !shortest_by_integers(value, &d))
		d = shortest_by_trial(fabs(value));
	leading = d.exponent;
	for (uint64_t power = 10; power <= d.digits; power *= 10)
		leading++;
	if (leading >= -4 && leading < 6) {
		add_with_point(b, d.digits, MAX(-d.exponent, 0));
		buffer_add_repeated(b, '0', MAX(d.exponent, 0));
		return;
	}
	add_with_point(b, d.digits, leading - d.exponent);
	buffer_add(b, leading < 0 ? SPAN("e-") : SPAN("e+"));
	buffer_add_repeated(b, '0', abs(leading) < 10);
	buffer_add_u64(b, magnitude_of(leading));
}

void buffer_add_fixed(struct buffer *b, double value, int decimals)
{
	struct binary v = binary_of(value);
	uint64_t halves;
	bool exact;

	if (!add_start(b, value))
		return;
	if (decimals > MOST_DECIMALS || fabs(value) >= 1e8) {
		buffer_printf(b, "%.*f", decimals, fabs(value));
		return;
	}
	halves = shifted(power_of_five(decimals) * v.mantissa, v.exponent + decimals + 1, &exact);
	add_with_point(b, rounded(halves, exact, 2), decimals);
}

void buffer_add_signed_percent(struct buffer *b, double percent)
{
	if (percent >= 0 && isfinite(percent))
		buffer_add_char(b, '+');
	buffer_add_fixed(b, percent, 2);
	buffer_add_char(b, '%');
}
