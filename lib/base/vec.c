#include "base/vec.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"

void *vec_grow(void *items, size_t *cap, size_t len, size_t extra, size_t item_size)
{
	size_t wanted;
	void *moved;

	if (__builtin_add_overflow(len, extra, &wanted))
		return items;
	wanted = MAX(wanted, MAX(*cap * 2, 8));
	moved = reallocarray(items, wanted, item_size);
	if (!moved)
		return items;
	*cap = wanted;
	return memory_prefer_huge(moved, wanted * item_size);
}

void vec_set_length(void *items, size_t *len, size_t count, size_t item_size)
{
	if (count > *len)
		memset((char *)items + *len * item_size, 0, (count - *len) * item_size);
	*len = count;
}
