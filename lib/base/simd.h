/* simd.h: sixteen bytes at a time, through the compiler's vector types, which every target has. */
#ifndef CSG_BASE_SIMD_H
#define CSG_BASE_SIMD_H

#include "base/cursor.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SIMD_WIDTH = 16 };

/* Compare one with another or with a character; a byte of the result is -1 where that holds. */
typedef signed char bytes16 __attribute__((vector_size(SIMD_WIDTH)));

static inline bytes16 simd_load(const void *at)
{
	bytes16 bytes;

	memcpy(&bytes, at, sizeof bytes);
	return bytes;
}

/* Bit i is the result of a comparison for byte i. */
static inline uint32_t simd_mask(bytes16 result)
{
#ifdef __SSE2__
	return (uint32_t)_mm_movemask_epi8((__m128i)result);
#else
	const uint64_t high_bits = 0x8080808080808080U, gather = 0x0002040810204081U;
	uint64_t low = load_le64(&result), high = load_le64((const char *)&result + 8);

	return (uint32_t)((low & high_bits) * gather >> 56 |
			  (high & high_bits) * gather >> 56 << 8);
#endif
}

/* Likewise, whether it is a digit or one of a to f. */
static inline uint32_t simd_hex_mask(bytes16 b)
{
	return simd_mask(((b >= '0') & (b <= '9')) | ((b >= 'a') & (b <= 'f')));
}

/* How many of the first 2 * SIMD_WIDTH bytes are equal, before one differs. */
static inline size_t simd_equal_prefix(const void *a, const void *b)
{
	uint64_t low = simd_mask(simd_load(a) == simd_load(b));
	uint64_t high = simd_mask(simd_load((const char *)a + SIMD_WIDTH) ==
				  simd_load((const char *)b + SIMD_WIDTH));

	return (size_t)__builtin_ctzll(~(high << SIMD_WIDTH | low));
}

#endif
