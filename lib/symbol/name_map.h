/* name_map.h: what the user calls symbols. Once read, a map serves any number of threads. */
#ifndef CSG_SYMBOL_NAME_MAP_H
#define CSG_SYMBOL_NAME_MAP_H

#include "base/buffer.h"
#include "base/strtab.h"
#include "io/input.h"

#define NAME_MAP_MAX_SIZE ((size_t)1 << 30)

struct name_rule {
	struct span pattern, bucket;
};

/* A zeroed map is empty. */
struct name_map {
	VEC(struct name_rule) rules; /* in order; each is known to compile */

	/* Private. */
	struct strtab symbols;
	VEC(struct buffer) names; /* by symbol */
	struct strtab pairs;	  /* of a symbol's id and one of its names */
	struct strtab openings;	  /* of the symbols that are more than one word */
	struct buffer pair;
	struct arena arena;
};

/* Adds Spinel's JSON, or lines that hold a symbol or a /pattern/, and a name. */
int name_map_read(struct name_map *map, struct input *in, struct diag *diag);
/* A symbol that gets several names shows them all, as "a | b". */
int name_map_add(struct name_map *map, struct span symbol, struct span name, struct diag *diag);
int name_map_add_rule(struct name_map *map, struct span pattern, struct span bucket,
		      struct diag *diag);
/* Rules aside. *name is borrowed until the map changes. */
bool name_map_find(const struct name_map *map, struct span symbol, struct span *name);
/* The length of the longest symbol of several words, like "operator new", that starts text. */
size_t name_map_phrase_length(const struct name_map *map, struct span text, size_t first_word);
void name_map_free(struct name_map *map);

static inline bool name_map_is_empty(const struct name_map *map)
{
	return map->names.len == 0 && map->rules.len == 0;
}

#endif
