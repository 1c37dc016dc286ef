#include "base/pair_ids.h"

enum { MOST_LISTED = 8 };

static size_t list_length(const struct pair_ids *ids, uint32_t link)
{
	size_t length = 0;

	for (; link != 0; link = ids->links.at[link - 1].older)
		length++;
	return length;
}

static int move_to_map(struct pair_ids *ids, uint32_t owner, uint32_t link, struct diag *diag)
{
	for (; link != 0; link = ids->links.at[link - 1].older)
		if (map_put(&ids->crowded, pair_of(owner, ids->links.at[link - 1].key), link - 1,
			    diag) < 0)
			return -1;
	ids->newest.at[owner] = PAIR_IDS_CROWDED;
	return 0;
}

int pair_ids_insert(struct pair_ids *ids, uint32_t owner, uint32_t key, uint32_t *id,
		    struct diag *diag)
{
	struct pair_link link = { key, 0 };
	bool is_crowded;

	if (ids->links.len >= INT32_MAX)
		return diag_set(diag, "the input has more than %d different items", INT32_MAX);
	if (owner >= ids->newest.len && vec_resize(&ids->newest, (size_t)owner + 1, diag) < 0)
		return -1;
	is_crowded = ids->newest.at[owner] == PAIR_IDS_CROWDED;
	if (!is_crowded)
		link.older = ids->newest.at[owner];
	*id = pair_ids_count(ids);
	if (vec_push(&ids->links, link, diag) < 0)
		return -1;
	if (is_crowded || list_length(ids, link.older) == MOST_LISTED)
		return move_to_map(ids, owner, *id + 1, diag) < 0 ? -1 : 1;
	ids->newest.at[owner] = *id + 1;
	return 1;
}

void pair_ids_free(struct pair_ids *ids)
{
	vec_free(&ids->newest);
	vec_free(&ids->links);
	map_free(&ids->crowded);
}
