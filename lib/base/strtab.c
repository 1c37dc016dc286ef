#include "base/strtab.h"

#include "base/hash.h"

struct strtab_slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 marks a free slot */
};

static struct strtab_slot *probe(const struct strtab *table, struct span bytes, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct strtab_slot *slot = &table->slots[i & table->mask];

		if (slot->id_plus_one == 0 ||
		    (slot->hash == hash &&
		     span_equal(strtab_get(table, slot->id_plus_one - 1), bytes)))
			return slot;
	}
}

static int grow(struct strtab *table, struct diag *diag)
{
	size_t mask = table->slots ? table->mask * 2 + 1 : 63;
	struct strtab_slot *slots = mask <= UINT32_MAX ? calloc(mask + 1, sizeof *slots) : NULL;

	if (!slots)
		return diag_no_memory(diag);
	for (size_t i = 0; table->slots && i <= table->mask; i++) {
		size_t to = table->slots[i].hash;

		if (table->slots[i].id_plus_one == 0)
			continue;
		while (slots[to & mask].id_plus_one != 0)
			to++;
		slots[to & mask] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
	return 0;
}

int strtab_add(struct strtab *table, struct span bytes, uint32_t *id, struct diag *diag)
{
	uint32_t hash = (uint32_t)hash_bytes(bytes);
	struct strtab_slot *slot;

	if ((!table->slots || table->entries.len > table->mask / 2) && grow(table, diag) < 0)
		return -1;
	slot = probe(table, bytes, hash);
	if (slot->id_plus_one != 0) {
		*id = slot->id_plus_one - 1;
		return 0;
	}
	*id = strtab_count(table);
	bytes.ptr = arena_copy(&table->arena, bytes, diag);
	if (!bytes.ptr || vec_push(&table->entries, bytes, diag) < 0)
		return -1;
	*slot = (struct strtab_slot){ hash, *id + 1 };
	return 1;
}

uint32_t strtab_find(const struct strtab *table, struct span bytes)
{
	if (!table->slots)
		return NO_ID;
	return probe(table, bytes, (uint32_t)hash_bytes(bytes))->id_plus_one - 1;
}

/* The first id with this hash, which is nearly always the right one. */
static uint32_t likely_id(const struct strtab *table, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		const struct strtab_slot *slot = &table->slots[i & table->mask];

		if (slot->hash == hash || slot->id_plus_one == 0)
			return slot->id_plus_one - 1;
	}
}

void strtab_find_batch(const struct strtab *table, const struct span *keys, size_t count,
		       uint32_t *ids)
{
	uint32_t hashes[STRTAB_BATCH];

	if (!table->slots) {
		memset(ids, 0xff, count * sizeof *ids);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		hashes[i] = (uint32_t)hash_bytes(keys[i]);
		__builtin_prefetch(&table->slots[hashes[i] & table->mask]);
	}
	for (size_t i = 0; i < count; i++)
		if ((ids[i] = likely_id(table, hashes[i])) != NO_ID)
			__builtin_prefetch(&table->entries.at[ids[i]]);
	for (size_t i = 0; i < count; i++)
		if (ids[i] != NO_ID) {
			struct span known = strtab_get(table, ids[i]);

			__builtin_prefetch(known.ptr);
			__builtin_prefetch(known.ptr + known.len);
		}
	for (size_t i = 0; i < count; i++)
		if (ids[i] != NO_ID && !span_equal(strtab_get(table, ids[i]), keys[i]))
			ids[i] = probe(table, keys[i], hashes[i])->id_plus_one - 1;
}

void strtab_free(struct strtab *table)
{
	vec_free(&table->entries);
	free(table->slots);
	arena_free(&table->arena);
	*table = (struct strtab){ 0 };
}
