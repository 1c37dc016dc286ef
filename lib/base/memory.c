#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORTH_HUGE_PAGES = 4 << 20 };

void *memory_prefer_huge(void *at, size_t size)
{
	if (at && size >= WORTH_HUGE_PAGES) {
		/* Its first page too: a mapping that was split could not grow in place. */
		size_t before = (uintptr_t)at % (size_t)getpagesize();

		madvise((char *)at - before, before + size, MADV_HUGEPAGE);
	}
	return at;
}
