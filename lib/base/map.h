/* map.h: a hash map from 64-bit keys to 32-bit ids. A zeroed map is empty. */
#ifndef CSG_BASE_MAP_H
#define CSG_BASE_MAP_H

#include <stddef.h>

#include "base/diag.h"
#include "base/hash.h"
#include "base/util.h"

struct map_slot {
	uint64_t key;
	uint32_t id_plus_one; /* 0 marks a free slot */
} __attribute__((packed));

struct map {
	struct map_slot *slots;
	size_t count, mask;
	unsigned shift;
};

static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
	size_t i = hash_u64(key) >> map->shift;

	while (map->slots[i].id_plus_one != 0 && map->slots[i].key != key)
		i = (i + 1) & map->mask;
	return &map->slots[i];
}

/* Returns NO_ID for an absent key. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
	return map->slots ? map_probe(map, key)->id_plus_one - 1 : NO_ID;
}

PREFETCHER map_prefetch(const struct map *map, uint64_t key)
{
	if (map->slots)
		__builtin_prefetch(&map->slots[hash_u64(key) >> map->shift]);
}

/* Adds or replaces. id must not be NO_ID. */
int map_put(struct map *map, uint64_t key, uint32_t id, struct diag *diag);
/* Accepts an absent key. */
void map_remove(struct map *map, uint64_t key);
/* Leaves the map empty and usable. */
void map_free(struct map *map);

#endif
