#include "symbol/name_map.h"

#include "base/pattern.h"
#include "symbol/word.h"

/* Openings take memory by the square of this, so a longer symbol matches whole frames only. */
enum { MAX_PHRASE = 256 };

static int add_openings(struct name_map *map, struct span symbol, struct diag *diag)
{
	uint32_t id;

	if (symbol.len > MAX_PHRASE)
		return 0;
	for (size_t at = word_piece(symbol); at < symbol.len;
	     at += word_piece(span_from(symbol, at)))
		if (strtab_add(&map->openings, span_head(symbol, at), &id, diag) < 0)
			return -1;
	return 0;
}

int name_map_add(struct name_map *map, struct span symbol, struct span name, struct diag *diag)
{
	uint32_t id, pair;
	struct buffer *names;
	int is_new;

	if (strtab_add(&map->symbols, symbol, &id, diag) < 0 ||
	    vec_resize(&map->was_found, strtab_count(&map->symbols), diag) < 0 ||
	    vec_resize(&map->names, strtab_count(&map->symbols), diag) < 0)
		return -1;
	map->pair.len = 0;
	buffer_add(&map->pair, BYTES_OF(id));
	buffer_add(&map->pair, name);
	if (buffer_check(&map->pair, diag) < 0)
		return -1;
	is_new = strtab_add(&map->pairs, buffer_span(&map->pair), &pair, diag);
	if (is_new <= 0)
		return is_new;
	names = &map->names.at[id];
	if (names->len > 0)
		buffer_add(names, SPAN(" | "));
	buffer_add(names, name);
	return buffer_check(names, diag) < 0 ? -1 : add_openings(map, symbol, diag);
}

int name_map_add_rule(struct name_map *map, struct span pattern, struct span bucket,
		      struct diag *diag)
{
	struct pattern *compiled = pattern_compile(pattern, PATTERN_ANYWHERE, diag);

	if (!compiled)
		return -1;
	pattern_free(compiled);
	pattern.ptr = arena_copy(&map->arena, pattern, diag);
	bucket.ptr = arena_copy(&map->arena, bucket, diag);
	if (!pattern.ptr || !bucket.ptr)
		return -1;
	return vec_push(&map->rules, ((struct name_rule){ pattern, bucket }), diag);
}

bool name_map_find(const struct name_map *map, struct span symbol, struct span *name)
{
	uint32_t id = strtab_find(&map->symbols, symbol);

	if (id == NO_ID)
		return false;
	*name = buffer_span(&map->names.at[id]);
	if (!map->was_found.at[id])
		map->was_found.at[id] = true;
	return true;
}

uint32_t name_map_entry_count(const struct name_map *map)
{
	return strtab_count(&map->pairs);
}

bool name_map_was_used(const struct name_map *map, uint32_t first, uint32_t end)
{
	for (uint32_t entry = first, id; entry < end; entry++) {
		memcpy(&id, strtab_get(&map->pairs, entry).ptr, sizeof id);
		if (map->was_found.at[id])
			return true;
	}
	return false;
}

size_t name_map_phrase_length(const struct name_map *map, struct span text, size_t first_word)
{
	size_t at = first_word, longest = 0;

	while (at < text.len && strtab_find(&map->openings, span_head(text, at)) != NO_ID) {
		at += word_piece(span_from(text, at));
		if (strtab_find(&map->symbols, span_head(text, at)) != NO_ID)
			longest = at;
	}
	return longest;
}

void name_map_free(struct name_map *map)
{
	for (size_t i = 0; i < map->names.len; i++)
		buffer_free(&map->names.at[i]);
	vec_free(&map->names);
	vec_free(&map->was_found);
	vec_free(&map->rules);
	strtab_free(&map->symbols);
	strtab_free(&map->pairs);
	strtab_free(&map->openings);
	buffer_free(&map->pair);
	arena_free(&map->arena);
}
