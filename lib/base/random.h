/* random.h: a seeded sequence that is the same on every host. Not for secrets. */
#ifndef CSG_BASE_RANDOM_H
#define CSG_BASE_RANDOM_H

#include "base/hash.h"

/* The next number below `bound` of the sequence that *seed stands for. */
static inline uint32_t random_below(uint64_t *seed, uint32_t bound)
{
	return (uint32_t)((hash_u64(hash_u64(++*seed)) >> 32) * bound >> 32);
}

#endif
