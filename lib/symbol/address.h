/* address.h: sort and search arrays of structures whose first member is a uint64_t address. */
#ifndef CSG_SYMBOL_ADDRESS_H
#define CSG_SYMBOL_ADDRESS_H

#include "base/sort.h"
#include "base/util.h"

static inline int address_compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return COMPARE(a, b);
}

/* Cannot fail, since qsort makes do without memory. */
static inline void address_sort(void *items, size_t count, size_t size)
{
	struct diag ignored;

	if (sort_by_key(items, count, size, &ignored) < 0)
		qsort(items, count, size, address_compare);
}

/* How many items begin at or before address. */
static inline size_t address_rank(const void *items, size_t count, size_t size, uint64_t address)
{
	size_t low = 0;

	/* No branch depends on the items, so none is mispredicted. */
	for (; count > 1; count -= count / 2)
		low += *(const uint64_t *)((const char *)items + (low + count / 2 - 1) * size) <=
				       address
			       ? count / 2
			       : 0;
	return low +
	       (count == 1 && *(const uint64_t *)((const char *)items + low * size) <= address);
}

/* The same for a table that is not such an array. */
static inline size_t address_rank_by(const void *table, size_t count,
				     uint64_t (*address_at)(const void *table, size_t index),
				     uint64_t address)
{
	size_t rank = 0;

	while (rank < count) {
		size_t middle = rank + (count - rank) / 2;

		if (address_at(table, middle) <= address)
			rank = middle + 1;
		else
			count = middle;
	}
	return rank;
}

#define ADDRESS_RANK(vec, address) address_rank((vec)->at, (vec)->len, sizeof(*(vec)->at), address)
#define ADDRESS_SORT(vec) address_sort((vec)->at, (vec)->len, sizeof(*(vec)->at))

#endif
