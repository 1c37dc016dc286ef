#include "base/pair_ids.h"

#include "support/unit.h"

enum { OWNERS = 40 };

/* Owner n has up to n + 1 keys, so some stay listed and others move to the map. */
TEST(pairs_are_numbered_in_order_of_appearance)
{
	uint32_t model[OWNERS][OWNERS], count = 0, id;
	struct pair_ids ids = { 0 };
	struct diag diag = { 0 };

	memset(model, 0xff, sizeof model);
	for (uint64_t seed = 0, round = 0; round < 3000; round++) {
		uint32_t owner = random_below(&seed, OWNERS), key = random_below(&seed, owner + 1);
		bool is_new = model[owner][key] == NO_ID;

		assert_int_equal(pair_ids_find(&ids, owner, 0 - key), model[owner][key]);
		if (is_new)
			model[owner][key] = count++;
		assert_int_equal(pair_ids_add(&ids, owner, 0 - key, &id, &diag), is_new);
		assert_int_equal(id, model[owner][key]);
	}
	assert_int_equal(pair_ids_count(&ids), count);
	pair_ids_free(&ids);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pairs_are_numbered_in_order_of_appearance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
