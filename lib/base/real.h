/* real.h: doubles as text. Those that are not finite become "+Inf", "-Inf" and "NaN". */
#ifndef CSG_BASE_REAL_H
#define CSG_BASE_REAL_H

#include "base/buffer.h"

/*
 * The fewest digits that read back as the same double: plain from 0.0001 to below a million,
 * and otherwise like 1e-05 and 1.234567e+06.
 */
void buffer_add_shortest(struct buffer *b, double value);
/* What "%.*f" prints. */
void buffer_add_fixed(struct buffer *b, double value, int decimals);
/* A change, such as "+1.25%". */
void buffer_add_signed_percent(struct buffer *b, double percent);

/* llround, for a value that fits. It spares a program the loading of libm. */
static inline int64_t real_round(double value)
{
	int64_t whole = (int64_t)value;
	double rest = value - (double)whole;

	return whole + (rest >= 0.5) - (rest <= -0.5);
}

enum real_status { REAL_OK, REAL_INVALID, REAL_OUT_OF_RANGE };

/*
 * The whole text must be a number in Go's syntax: decimal, or hexadecimal with a `p` exponent, with
 * single underscores between digits; "inf", "infinity" or "nan". Underflow gives 0.
 */
enum real_status real_parse(struct span text, double *out);

#endif
