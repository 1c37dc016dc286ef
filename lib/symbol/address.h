/* address.h: sort and search arrays of structures whose first member is a uint64_t address. */
#ifndef CSG_SYMBOL_ADDRESS_H
#define CSG_SYMBOL_ADDRESS_H

#include "base/util.h"
#include "base/vec.h"

static inline int address_compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return COMPARE(a, b);
}

/* How many items begin at or before address. */
static inline size_t address_rank(const void *items, size_t count, size_t size, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (address_compare((const char *)items + middle * size, &address) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

#define ADDRESS_RANK(vec, address) address_rank((vec)->at, (vec)->len, sizeof(*(vec)->at), address)
#define ADDRESS_SORT(vec) vec_sort(vec, address_compare)

#endif
