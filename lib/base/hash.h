/* hash.h: hash functions that give the same result on every host. */
#ifndef CSG_BASE_HASH_H
#define CSG_BASE_HASH_H

#include "base/span.h"

/* XXH3, 64 bits, with no seed. */
uint64_t hash_bytes(struct span bytes);

/* Its high bits are the well-mixed ones. */
static inline uint64_t hash_u64(uint64_t key)
{
	key *= 0x9e3779b97f4a7c15U;
	return (key ^ key >> 32) * 0xd6e8feb86659fd93U;
}

#endif
