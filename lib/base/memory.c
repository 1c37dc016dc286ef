#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORTH_HUGE_PAGES = 4 << 20, HUGE_HEAP = 16 << 20 };

void *memory_prefer_huge(void *at, size_t size)
{
	if (at && size >= WORTH_HUGE_PAGES) {
		/* Its first page too: a mapping that was split could not grow in place. */
		size_t before = (uintptr_t)at % (size_t)getpagesize();

		madvise((char *)at - before, before + size, MADV_HUGEPAGE);
	}
	return at;
}

void memory_prefer_huge_heap(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, 4 * HUGE_HEAP);
	mallopt(M_MMAP_THRESHOLD, 2 * HUGE_HEAP);
	free(memory_prefer_huge(malloc(HUGE_HEAP), HUGE_HEAP));
	/* A larger vector grows best in a mapping of its own, which moves without a copy. */
	mallopt(M_MMAP_THRESHOLD, WORTH_HUGE_PAGES);
}
