/* real_parse.c: doubles from text, correctly rounded, and quickly in the usual form. */
#include "base/real.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/buffer.h"

enum { MOST_DIGITS = 19 }; /* that always fit in 64 bits */

__extension__ typedef unsigned __int128 u128;

/* digits / 10^decimals, rounded once. */
static double divide_exactly(uint64_t digits, size_t decimals)
{
	static const double powers[MOST_DIGITS + 1] = { 1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,
							1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
							1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };
	uint64_t divisor, quotient;
	int shift;
	u128 wide;

	if (decimals == 0)
		return (double)digits;
	if (digits <= (uint64_t)1 << 53)
		return (double)(int64_t)digits / powers[decimals];
	/* A quotient of 63 or 64 bits, whose lowest bit stands for any remainder. */
	divisor = (uint64_t)powers[decimals];
	shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
	wide = (u128)digits << shift;
	quotient = (uint64_t)(wide / divisor);
	return ldexp((double)(quotient | ((u128)quotient * divisor != wide)), -shift);
}

/* Takes the usual form, "123" or "123.45". */
static bool parse_plain(struct span text, double *out)
{
	size_t point = text.len, count;
	uint64_t digits = 0;

	for (size_t i = 0; i < text.len; i++) {
		if (ascii_is_digit(text.ptr[i]))
			digits = digits * 10 + (uint64_t)(text.ptr[i] - '0');
		else if (text.ptr[i] == '.' && point == text.len)
			point = i;
		else
			return false;
	}
	count = text.len - (point < text.len);
	if (count == 0 || count > MOST_DIGITS)
		return false;
	*out = divide_exactly(digits, count - point);
	return true;
}

static bool starts_caseless(struct span text, const char *prefix)
{
	return text.len >= strlen(prefix) && strncasecmp(text.ptr, prefix, strlen(prefix)) == 0;
}

static bool is_digit(char c, bool hex)
{
	return hex ? isxdigit((unsigned char)c) : ascii_is_digit(c);
}

/* Copies what strtod should see. False for the forms that only strtod would take. */
static bool translate(struct span text, struct buffer *copy)
{
	size_t sign = text.ptr[0] == '+' || text.ptr[0] == '-';
	struct span rest = span_from(text, sign);
	bool hex = starts_caseless(rest, "0x"), has_power = false;

	if (rest.len == 0 ||
	    !(is_digit(rest.ptr[0], false) || rest.ptr[0] == '.' || starts_caseless(rest, "inf") ||
	      (text.len == 3 && starts_caseless(text, "nan"))))
		return false;
	for (size_t i = 0; i < text.len; i++) {
		has_power |= text.ptr[i] == 'p' || text.ptr[i] == 'P';
		if (text.ptr[i] != '_')
			buffer_add_char(copy, text.ptr[i]);
		else if (i + 1 == text.len || !is_digit(text.ptr[i + 1], hex) ||
			 !(is_digit(text.ptr[i - 1], hex) || (hex && i == sign + 2)))
			return false;
	}
	return hex == has_power;
}

/* Not inlined, so that the usual form pays for no stack frame. */
__attribute__((noinline)) static enum real_status parse_any(struct span text, double *out)
{
	enum real_status status = REAL_INVALID;
	struct buffer copy = { 0 };

	if (text.len > 0 && translate(text, &copy)) {
		const char *start = buffer_text(&copy);
		char *end;

		*out = strtod(start, &end);
		if (!copy.failed && end == start + copy.len)
			status = isinf(*out) && !strpbrk(start, "iI") ? REAL_OUT_OF_RANGE : REAL_OK;
	}
	buffer_free(&copy);
	return status;
}

enum real_status real_parse(struct span text, double *out)
{
	return parse_plain(text, out) ? REAL_OK : parse_any(text, out);
}
