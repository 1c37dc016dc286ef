/*
 * strtab.h: gives each distinct run of bytes a dense id, from 0 in order of first appearance.
 * The bytes may be text or a struct without padding. A zeroed table is empty.
 */
#ifndef CSG_BASE_STRTAB_H
#define CSG_BASE_STRTAB_H

#include "base/arena.h"
#include "base/util.h"
#include "base/vec.h"

#define BYTES_OF(object) ((struct span){ (const char *)&(object), sizeof(object) })
#define BYTES_OF_VEC(v) ((struct span){ (const char *)(v)->at, (v)->len * sizeof *(v)->at })

enum { STRTAB_BATCH = 64 };

struct strtab {
	VEC(struct span) entries;
	struct strtab_slot *slots;
	size_t mask;
	struct arena arena;
};

/* Returns 1 if the bytes are new, 0 if they are known, or -1 with *diag set. */
int strtab_add(struct strtab *table, struct span bytes, uint32_t *id, struct diag *diag);
/* Returns NO_ID if the bytes are not there. */
uint32_t strtab_find(const struct strtab *table, struct span bytes);
/* As strtab_find for at most STRTAB_BATCH keys, whose waits for memory then overlap. */
void strtab_find_batch(const struct strtab *table, const struct span *keys, size_t count,
		       uint32_t *ids);
/* Puts ids, of which none stands twice, in the order that span_compare gives their bytes. */
int strtab_sort(const struct strtab *table, uint32_t *ids, size_t count, struct diag *diag);
/* Leaves the table empty and usable. */
void strtab_free(struct strtab *table);

static inline uint32_t strtab_count(const struct strtab *table)
{
	return (uint32_t)table->entries.len;
}

/* Borrowed until strtab_free. It is aligned to 8 bytes and a NUL follows it. */
static inline struct span strtab_get(const struct strtab *table, uint32_t id)
{
	return table->entries.at[id];
}

#endif
