/* packed.h: arrays of numbers that all take the same few bits, as csg(5) specifies them. */
#ifndef CSG_GRAPH_PACKED_H
#define CSG_GRAPH_PACKED_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/util.h"

/* One unaligned load reaches this many bits. Wider numbers take 64. */
enum { PACKED_MAX_NARROW = 56 };

struct packed {
	const char *bits; /* borrowed from the file */
	uint64_t mask;
	uint32_t count, width;
};

/* i must be less than count. */
static inline uint64_t packed_get(const struct packed *a, size_t i)
{
	uint64_t bit = (uint64_t)i * a->width;

	return load_le64(a->bits + bit / 8) >> bit % 8 & a->mask;
}

PREFETCHER packed_prefetch(const struct packed *a, size_t i)
{
	__builtin_prefetch(a->bits + (uint64_t)i * a->width / 8);
}

/* The number, or `most` if a file whose checksums were forged has a larger one. */
static inline uint32_t packed_get_up_to(const struct packed *a, size_t i, uint32_t most)
{
	uint64_t value = packed_get(a, i);

	return (uint32_t)MIN(value, most);
}

/* On plain x86-64, GCC's builtin for this is a call. */
static inline uint32_t packed_count_ones(uint64_t bits)
{
	bits -= bits >> 1 & 0x5555555555555555U;
	bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
	return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

/* Where the numbers from first to end - 1, which are sorted, reach key. */
uint32_t packed_search(const struct packed *a, uint32_t first, uint32_t end, uint64_t key);

/* Takes one array off the cursor. */
int packed_read(struct cursor *c, struct packed *out, struct diag *diag);
/* Append one array. The numbers of the first are `stride` apart. */
void packed_write_u32(struct buffer *out, const uint32_t *numbers, size_t count, size_t stride);
void packed_write_u64(struct buffer *out, const uint64_t *numbers, size_t count);

#endif
