#include "base/map.h"

#include <stdlib.h>

#include "base/memory.h"

static int grow(struct map *map, struct diag *diag)
{
	struct map old = *map;
	size_t size = old.slots ? (old.mask + 1) * 2 : 64;
	struct map_slot *slots = calloc(size, sizeof *slots);

	if (!slots)
		return diag_no_memory(diag);
	map->slots = memory_prefer_huge(slots, size * sizeof *slots);
	map->mask = size - 1;
	map->shift = (unsigned)__builtin_clzll(map->mask);
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].id_plus_one != 0)
			*map_probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
	return 0;
}

int map_put(struct map *map, uint64_t key, uint32_t id, struct diag *diag)
{
	struct map_slot *slot;

	if ((!map->slots || map->count > map->mask / 8 * 5) && grow(map, diag) < 0)
		return -1;
	slot = map_probe(map, key);
	map->count += slot->id_plus_one == 0;
	*slot = (struct map_slot){ key, id + 1 };
	return 0;
}

void map_remove(struct map *map, uint64_t key)
{
	if (map_get(map, key) == NO_ID)
		return;
	struct map_slot *gap = map_probe(map, key);

	gap->id_plus_one = 0;
	map->count--;
	/* A probe stops at a gap, so the keys behind it are placed again. */
	for (size_t i = (size_t)(gap - map->slots);
	     map->slots[i = (i + 1) & map->mask].id_plus_one;) {
		struct map_slot moved = map->slots[i];

		map->slots[i].id_plus_one = 0;
		*map_probe(map, moved.key) = moved;
	}
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
