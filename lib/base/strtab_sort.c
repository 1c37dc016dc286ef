/* A radix sort from the first byte, which unlike a comparison reads a shared prefix only once. */
#include "base/sort.h"
#include "base/strtab.h"

enum { DIGIT_BYTES = 3, SKIPPED_BYTES = 32 };

/* Keys whose texts agree in their first `depth` bytes. */
struct group {
	size_t first, count, depth;
};

struct sorter {
	const struct strtab *table;
	u64_vec keys, scratch; /* pairs of digit and id */
	VEC(struct group) groups;
};

static struct span rest_of(const struct sorter *s, uint64_t key, size_t depth)
{
	return span_from(strtab_get(s->table, pair_low(key)), depth);
}

/* The first bytes, then how many there are, so that a text comes before a longer one. */
static uint32_t digit_of(struct span text)
{
	uint32_t digit = 0;

	for (size_t i = 0; i < DIGIT_BYTES; i++)
		digit = digit << 8 | (i < text.len ? (unsigned char)text.ptr[i] : 0);
	return digit << 8 | (uint32_t)MIN(text.len, DIGIT_BYTES);
}

static bool agrees_at_length(const struct sorter *s, struct group g)
{
	const uint64_t *keys = s->keys.at + g.first;
	struct span first = rest_of(s, keys[0], g.depth);

	if (first.len < SKIPPED_BYTES)
		return false;
	for (size_t i = 1; i < g.count; i++)
		if (!span_starts(rest_of(s, keys[i], g.depth), span_head(first, SKIPPED_BYTES)))
			return false;
	return true;
}

static int split(struct sorter *s, struct group g, struct diag *diag)
{
	uint64_t *keys = s->keys.at + g.first;

	while (agrees_at_length(s, g))
		g.depth += SKIPPED_BYTES;
	for (size_t i = 0; i < g.count; i++)
		keys[i] = pair_of(digit_of(rest_of(s, keys[i], g.depth)), pair_low(keys[i]));
	if (sort_u64(keys, g.count, 32, &s->scratch, diag) < 0)
		return -1;
	for (size_t i = 0, end; i < g.count; i = end) {
		for (end = i + 1; end < g.count && pair_high(keys[end]) == pair_high(keys[i]);)
			end++;
		struct group part = { g.first + i, end - i, g.depth + DIGIT_BYTES };

		/* The texts differ, so those with one digit have all its bytes. */
		if (part.count > 1 && vec_push(&s->groups, part, diag) < 0)
			return -1;
	}
	return 0;
}

int strtab_sort(const struct strtab *table, uint32_t *ids, size_t count, struct diag *diag)
{
	struct sorter s = { .table = table };
	int rc;

	if (count < 2)
		return 0;
	if (vec_resize(&s.keys, count, diag) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		s.keys.at[i] = ids[i];
	rc = split(&s, (struct group){ .count = count }, diag);
	while (rc == 0 && s.groups.len > 0)
		rc = split(&s, s.groups.at[--s.groups.len], diag);
	for (size_t i = 0; i < count; i++)
		ids[i] = pair_low(s.keys.at[i]);
	vec_free(&s.keys);
	vec_free(&s.scratch);
	vec_free(&s.groups);
	return rc;
}
