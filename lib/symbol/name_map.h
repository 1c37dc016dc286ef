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
	VEC(_Atomic bool) was_found; /* by symbol */
	struct strtab symbols;
	VEC(struct buffer) names; /* by symbol */
	struct strtab pairs;	  /* of a symbol's id and one of its names */
	struct strtab openings;	  /* of the symbols that are more than one word */
	struct buffer pair;
	struct arena arena;
};

enum { NAME_MAP_JSON, NAME_MAP_COLUMNS };

/* Adds Spinel's JSON, or lines of a symbol or a /pattern/ and a name. Returns which, or -1. */
int name_map_read(struct name_map *map, struct input *in, struct diag *diag);
/* A symbol that gets several names shows them all, as "a | b". */
int name_map_add(struct name_map *map, struct span symbol, struct span name, struct diag *diag);
int name_map_add_rule(struct name_map *map, struct span pattern, struct span bucket,
		      struct diag *diag);
/* Rules aside. *name is borrowed until the map changes. */
bool name_map_find(const struct name_map *map, struct span symbol, struct span *name);
/* The length of the longest symbol of several words, like "operator new", that starts text. */
size_t name_map_phrase_length(const struct name_map *map, struct span text, size_t first_word);
/* Entries, each a symbol with one name, are numbered in the order in which they were added. */
uint32_t name_map_entry_count(const struct name_map *map);
/* Whether name_map_find has met the symbol of any entry from first up to end. */
bool name_map_was_used(const struct name_map *map, uint32_t first, uint32_t end);
void name_map_free(struct name_map *map);

static inline bool name_map_is_empty(const struct name_map *map)
{
	return map->names.len == 0 && map->rules.len == 0;
}

#endif
