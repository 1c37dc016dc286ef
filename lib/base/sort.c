#include "base/sort.h"

#include <string.h>

enum { FEW_KEYS = 48, MANY_KEYS = 4096, SMALL_DIGIT = 8, LARGE_DIGIT = 11 };

static void insertion_sort(uint64_t *keys, size_t count, unsigned ignored_bits)
{
	for (size_t i = 1; i < count; i++) {
		uint64_t key = keys[i];
		size_t to = i;

		for (; to > 0 && keys[to - 1] >> ignored_bits > key >> ignored_bits; to--)
			keys[to] = keys[to - 1];
		keys[to] = key;
	}
}

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
		       unsigned digit_bits)
{
	size_t next[1 << LARGE_DIGIT], mask = ((size_t)1 << digit_bits) - 1, placed = 0;

	memset(next, 0, (mask + 1) * sizeof *next);
	for (size_t i = 0; i < count; i++)
		next[from[i] >> shift & mask]++;
	for (size_t digit = 0; digit <= mask; digit++) {
		placed += next[digit];
		next[digit] = placed - next[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[next[from[i] >> shift & mask]++] = from[i];
}

int sort_u64(uint64_t *keys, size_t count, unsigned ignored_bits, u64_vec *scratch,
	     struct diag *diag)
{
	unsigned digit_bits = count < MANY_KEYS ? SMALL_DIGIT : LARGE_DIGIT;
	uint64_t varying = 0, *from = keys, *to;
	bool sorted = true;

	if (count <= FEW_KEYS) {
		insertion_sort(keys, count, ignored_bits);
		return 0;
	}
	for (size_t i = 1; i < count; i++) {
		varying |= keys[i] ^ keys[0];
		sorted &= keys[i - 1] >> ignored_bits <= keys[i] >> ignored_bits;
	}
	if (sorted)
		return 0;
	scratch->len = 0;
	if (vec_reserve(scratch, count, diag) < 0)
		return -1;
	to = scratch->at;
	/* Bits that all keys share need no pass. */
	for (varying = varying >> ignored_bits << ignored_bits; varying != 0;) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		uint64_t *filled = to;

		distribute(from, to, count, shift, digit_bits);
		varying &= ~((((uint64_t)1 << digit_bits) - 1) << shift);
		to = from;
		from = filled;
	}
	if (from != keys)
		memcpy(keys, from, count * sizeof *keys);
	return 0;
}

struct keyed {
	uint64_t key;
	size_t index;
};

static void merge(const struct keyed *a, const struct keyed *b, const struct keyed *end,
		  struct keyed *to)
{
	const struct keyed *middle = b;

	while (a < middle && b < end)
		*to++ = b->key < a->key ? *b++ : *a++;
	while (a < middle)
		*to++ = *a++;
	while (b < end)
		*to++ = *b++;
}

/* Run i goes from starts[i] to starts[i + 1]. Returns whichever array ends up sorted. */
static struct keyed *merge_runs(struct keyed *from, struct keyed *to, size_t *starts, size_t runs)
{
	for (; runs > 1; runs = (runs + 1) / 2) {
		struct keyed *filled = to;

		for (size_t i = 0; i < runs; i += 2) {
			size_t end = starts[i + 2 <= runs ? i + 2 : runs];

			merge(from + starts[i], from + starts[i + 1], from + end, to + starts[i]);
			starts[i / 2] = starts[i];
		}
		starts[(runs + 1) / 2] = starts[runs];
		to = from;
		from = filled;
	}
	return from;
}

static uint64_t key_at(const void *items, size_t index, size_t size)
{
	uint64_t key;

	memcpy(&key, (const char *)items + index * size, sizeof key);
	return key;
}

int sort_by_key(void *items, size_t count, size_t size, struct diag *diag)
{
	size_t runs = 1;

	for (size_t i = 1; i < count; i++)
		runs += key_at(items, i, size) < key_at(items, i - 1, size);
	if (runs == 1)
		return 0;
	struct keyed *keys =
		reallocarray(NULL, count + 1, 2 * sizeof *keys + sizeof(size_t) + size);

	if (!keys)
		return diag_no_memory(diag);
	size_t *starts = (size_t *)(keys + 2 * count);
	char *copy = memcpy(starts + runs + 1, items, count * size);

	runs = 0;
	for (size_t i = 0; i < count; i++) {
		keys[i] = (struct keyed){ key_at(items, i, size), i };
		if (i == 0 || keys[i].key < keys[i - 1].key)
			starts[runs++] = i;
	}
	starts[runs] = count;
	const struct keyed *sorted = merge_runs(keys, keys + count, starts, runs);

	for (size_t i = 0; i < count; i++)
		if (sorted[i].index != i)
			memcpy((char *)items + i * size, copy + sorted[i].index * size, size);
	free(keys);
	return 0;
}
