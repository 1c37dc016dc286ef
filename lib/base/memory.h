/* memory.h: hints to the kernel about memory. */
#ifndef CSG_BASE_MEMORY_H
#define CSG_BASE_MEMORY_H

#include <stddef.h>

/* Asks for huge pages for a large allocation, which saves faults and TLB misses. Returns `at`. */
void *memory_prefer_huge(void *at, size_t size);

/*
 * For the main function of a program that builds tables. Their first megabytes cost more in page
 * faults than in work, so this has malloc take them from huge pages, and keep what is freed.
 */
void memory_prefer_huge_heap(void);

#endif
