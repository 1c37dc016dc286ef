/* util.h: small macros that every layer uses. */
#ifndef CSG_BASE_UTIL_H
#define CSG_BASE_UTIL_H

#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, for sort callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define NO_ID UINT32_MAX
/* GCC 12 drops a call of a function that only prefetches, unless it is inlined early. */
#define PREFETCHER __attribute__((always_inline)) static inline void

static inline uint64_t magnitude_of(int64_t value)
{
	return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
	while (a != 0) {
		uint64_t rest = b % a;

		b = a;
		a = rest;
	}
	return b;
}

#endif
