/* Sorting, tables and packed arrays against simple models. */
#include "base/map.h"
#include "base/sort.h"
#include "base/strtab.h"
#include "graph/packed.h"
#include "support/unit.h"

enum { MOST = 5000 };

static uint64_t random_bits(uint64_t *seed, unsigned width)
{
	return width == 0 ? 0 : hash_u64(hash_u64(++*seed)) >> (64 - width);
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(sort_agrees_with_qsort_and_is_stable)
{
	static uint64_t keys[MOST], model[MOST];
	struct diag diag = { 0 };
	u64_vec scratch = { 0 };

	for (uint64_t seed = 0, round = 0; round < 260; round++) {
		uint32_t count = random_below(&seed, round % 3 ? 80 : MOST);
		unsigned width = (unsigned)round / 2 % 65, ignored = round % 2 ? 32 : 0;

		/* Low halves that fall would be reversed by a sort that compared them. */
		for (uint32_t i = 0; i < count; i++) {
			uint64_t key = random_bits(&seed, width);

			model[i] = ignored ? pair_of((uint32_t)key, i) : key;
			keys[i] = ignored ? model[i] ^ UINT32_MAX : key;
		}
		qsort(model, count, sizeof *model, compare_keys);
		assert_ok(sort_u64(keys, count, ignored, &scratch, &diag));
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(keys[i], ignored ? model[i] ^ UINT32_MAX : model[i]);
			if (i == 0 || model[i - 1] != model[i])
				assert_int_equal(lower_bound_u64(model, count, model[i]), i);
		}
	}
	vec_free(&scratch);
}

TEST(map_and_strtab_agree_with_an_array)
{
	static uint32_t last_put[MOST], ids[MOST];
	struct strtab table = { 0 };
	struct buffer text = { 0 };
	struct diag diag = { 0 };
	struct map map = { 0 };
	uint64_t seed = 0;

	memset(last_put, 0xff, sizeof last_put);
	memset(ids, 0xff, sizeof ids);
	for (uint32_t round = 0, distinct = 0; round < 4 * MOST; round++) {
		uint32_t n = random_below(&seed, MOST), id;
		uint64_t key = (uint64_t)n << n % 2 * 40;

		assert_int_equal(map_get(&map, key), last_put[n]);
		assert_ok(map_put(&map, key, last_put[n] = round, &diag));

		text.len = 0;
		buffer_add_repeated(&text, '\0', n % 50);
		buffer_add_repeated(&text, 'x', n / 50);
		assert_int_equal(strtab_find(&table, buffer_span(&text)), ids[n]);
		struct span keys[] = { SPAN("absent"), buffer_span(&text) };
		uint32_t found[COUNT_OF(keys)];

		strtab_find_batch(&table, keys, COUNT_OF(keys), found);
		assert_int_equal(found[0], NO_ID);
		assert_int_equal(found[1], ids[n]);
		assert_int_equal(strtab_add(&table, buffer_span(&text), &id, &diag),
				 ids[n] == NO_ID);
		if (ids[n] == NO_ID)
			ids[n] = distinct++;
		assert_int_equal(id, ids[n]);
		assert_true(span_equal(strtab_get(&table, id), buffer_span(&text)));
	}
	map_free(&map);
	strtab_free(&table);
	buffer_free(&text);
}

TEST(packed_arrays_of_every_width_read_back)
{
	for (uint64_t seed = 0, round = 0; round < 65 * 8; round++) {
		uint32_t count = random_below(&seed, 130);
		struct buffer bytes = { 0 };
		struct diag diag = { 0 };
		uint64_t numbers[130];
		struct packed array;
		struct cursor c;

		for (size_t i = 0; i < count; i++)
			numbers[i] = random_bits(&seed, (unsigned)round % 65);
		qsort(numbers, count, sizeof *numbers, compare_keys);
		packed_write_u64(&bytes, numbers, count);
		buffer_add_le(&bytes, UINT64_MAX, 8); /* as the checksums follow in a file */
		c = cursor_over(buffer_span(&bytes), "array", 0);
		assert_ok(packed_read(&c, &array, &diag));
		assert_int_equal(c.rest.len, 8);
		assert_int_equal(array.count, count);
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(packed_get(&array, i), numbers[i]);
			assert_int_equal(packed_search(&array, 0, count, numbers[i]),
					 lower_bound_u64(numbers, count, numbers[i]));
		}
		buffer_free(&bytes);
	}
}

TEST(sorting_by_key_is_stable)
{
	struct diag diag = { 0 };
	uint64_t seed = 1;

	for (size_t count = 0; count < 200; count++) {
		struct {
			uint64_t key, place;
		} items[200];
		uint64_t keys[200];

		for (size_t i = 0; i < count; i++) {
			items[i].key = keys[i] = (uint64_t)random_below(&seed, 20) << 59;
			items[i].place = i;
		}
		assert_ok(sort_by_key(items, count, sizeof *items, &diag));
		for (size_t i = 0; i < count; i++) {
			assert_true(items[i].key == keys[items[i].place]);
			assert_true(i == 0 || items[i - 1].key < items[i].key ||
				    (items[i - 1].key == items[i].key &&
				     items[i - 1].place < items[i].place));
		}
	}
}

/* Few letters, NUL among them, so that texts share long starts and some start with others. */
TEST(sorted_strings_ascend)
{
	struct diag diag = { 0 };
	uint64_t seed = 1;

	for (uint32_t round = 0; round < 40; round++) {
		struct strtab table = { 0 };
		uint32_t ids[300], id;

		for (size_t i = 0; i < COUNT_OF(ids); i++) {
			char text[100];
			size_t len = random_below(&seed, 2) * 60 + random_below(&seed, round + 1);

			for (size_t at = 0; at < len; at++) {
				uint32_t letter = random_below(&seed, 3 + round * round);

				text[at] = "\0\377a"[MIN(letter, 2)];
			}
			assert_ok(strtab_add(&table, (struct span){ text, len }, &id, &diag));
			ids[id] = id;
		}
		assert_ok(strtab_sort(&table, ids, strtab_count(&table), &diag));
		for (size_t i = 1; i < strtab_count(&table); i++)
			assert_true(span_compare(strtab_get(&table, ids[i - 1]),
						 strtab_get(&table, ids[i])) < 0);
		strtab_free(&table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorting_by_key_is_stable),
		cmocka_unit_test(sort_agrees_with_qsort_and_is_stable),
		cmocka_unit_test(map_and_strtab_agree_with_an_array),
		cmocka_unit_test(sorted_strings_ascend),
		cmocka_unit_test(packed_arrays_of_every_width_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
