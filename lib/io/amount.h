/* amount.h: weights and shares as text. */
#ifndef CSG_IO_AMOUNT_H
#define CSG_IO_AMOUNT_H

#include "base/buffer.h"

/* For people: times and sizes are scaled and get their unit, as in "1.5s" or "12.25MiB". */
void amount_add(struct buffer *out, int64_t value, struct span unit);
/* True for the units that amount_add scales and writes. */
bool amount_is_scaled(struct span unit);
/* part / whole with six decimals, as in "0.365854". A whole of 0 gives 0. */
void amount_add_fraction(struct buffer *out, int64_t part, int64_t whole);
/* The same as "36.59%". */
void amount_add_percent(struct buffer *out, int64_t part, int64_t whole);
/* How many nanoseconds "ns", "us", "ms", "s", "m" or "h" stands for; 0 for any other text. */
double amount_nanoseconds_in(const char *suffix);
/* Such as "ms" or "KiB". */
bool amount_is_suffix(const char *text);
/* In nanoseconds or bytes. False unless both are times, or both are sizes. */
bool amount_sizes(const char *suffix, struct span unit, double *of_suffix, double *of_unit);

#endif
