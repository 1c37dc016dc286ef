/*
 * pair_ids.h: gives each pair of an owner and a key a dense id below 2^31, in order of appearance.
 * Owners must be dense ids themselves. The few keys that most have are kept in a list, so new
 * pairs lie side by side, where a large hash table would miss the cache for each. A zeroed one is
 * empty.
 */
#ifndef CSG_BASE_PAIR_IDS_H
#define CSG_BASE_PAIR_IDS_H

#include "base/map.h"
#include "base/sort.h"

#define PAIR_IDS_CROWDED UINT32_MAX

struct pair_link {
	uint32_t key;
	uint32_t older; /* 1 + the id of the owner's pair before it, or 0 */
};

struct pair_ids {
	u32_vec newest;		     /* by owner: 1 + an id, 0, or PAIR_IDS_CROWDED */
	VEC(struct pair_link) links; /* by id */
	struct map crowded;	     /* all pairs of the owners that have many */
};

/* The pair must be new. Returns 1, or -1 with *diag set. */
int pair_ids_insert(struct pair_ids *ids, uint32_t owner, uint32_t key, uint32_t *id,
		    struct diag *diag);
/* Leaves it empty and usable. */
void pair_ids_free(struct pair_ids *ids);

/* Returns NO_ID for an absent pair. */
static inline uint32_t pair_ids_find(const struct pair_ids *ids, uint32_t owner, uint32_t key)
{
	uint32_t link = owner < ids->newest.len ? ids->newest.at[owner] : 0;

	if (link == PAIR_IDS_CROWDED)
		return map_get(&ids->crowded, pair_of(owner, key));
	while (link != 0 && ids->links.at[link - 1].key != key)
		link = ids->links.at[link - 1].older;
	return link - 1;
}

/* Returns 1 if the pair is new, 0 if it is known, or -1 with *diag set. */
static inline int pair_ids_add(struct pair_ids *ids, uint32_t owner, uint32_t key, uint32_t *id,
			       struct diag *diag)
{
	*id = pair_ids_find(ids, owner, key);
	return *id != NO_ID ? 0 : pair_ids_insert(ids, owner, key, id, diag);
}

static inline uint32_t pair_ids_count(const struct pair_ids *ids)
{
	return (uint32_t)ids->links.len;
}

#endif
