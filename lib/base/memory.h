/* memory.h: hints to the kernel about memory. */
#ifndef CSG_BASE_MEMORY_H
#define CSG_BASE_MEMORY_H

#include <stddef.h>

/* Asks for huge pages for a large allocation, which saves faults and TLB misses. Returns `at`. */
void *memory_prefer_huge(void *at, size_t size);

#endif
