/* sort.h: sorting and searching of integer keys. */
#ifndef CSG_BASE_SORT_H
#define CSG_BASE_SORT_H

#include "base/vec.h"

/* A key and its payload in one word, so that they sort together. */
static inline uint64_t pair_of(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static inline uint32_t pair_high(uint64_t pair)
{
	return (uint32_t)(pair >> 32);
}

static inline uint32_t pair_low(uint64_t pair)
{
	return (uint32_t)pair;
}

/*
 * Sorts ascending in linear time. The lowest `ignored_bits` are not compared, and keys that are
 * equal without them keep their order. *scratch is working space, kept for the next call.
 */
int sort_u64(uint64_t *keys, size_t count, unsigned ignored_bits, u64_vec *scratch,
	     struct diag *diag);

/*
 * Sorts items whose first member is a uint64_t by it, and keeps equal ones in order. Quickest when
 * they come in a few sorted runs. On failure they are as they were.
 */
int sort_by_key(void *items, size_t count, size_t size, struct diag *diag);
#define vec_sort_by_key(v, diag) sort_by_key((v)->at, (v)->len, sizeof *(v)->at, diag)

/* The number of sorted keys that are less than key. */
static inline size_t lower_bound_u64(const uint64_t *keys, size_t count, uint64_t key)
{
	size_t first = 0;

	for (; count > 1; count -= count / 2)
		first += keys[first + count / 2 - 1] < key ? count / 2 : 0;
	return first + (count == 1 && keys[first] < key);
}

#endif
