/* entry_skip against libdw, on whole and on damaged DWARF. */
#include "support/binaries.h"
#include "support/unit.h"
#include "symbol/entry_skip.h"

enum { ROUNDS = 1500, MOST_ENTRIES = 4096 };

/* A unit's outermost entries, found before any damage. */
struct unit {
	Dwarf_Off entries[MOST_ENTRIES];
	size_t count;
};

static void expect_siblings(Elf *elf, struct unit *unit)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct entry_skipper skipper = { 0 };
	Dwarf_Die root, die, next;
	Dwarf_Off end;
	size_t header;

	assert_int_equal(dwarf_nextcu(dwarf, 0, &end, &header, NULL, NULL, NULL), 0);
	assert_non_null(dwarf_offdie(dwarf, header, &root));
	assert_int_equal(dwarf_child(&root, &die), 0);
	for (; dwarf_siblingof(&die, &next) == 0 && unit->count < MOST_ENTRIES; die = next) {
		assert_ptr_equal(entry_skip(&skipper, &die), next.addr);
		unit->entries[unit->count++] = dwarf_dieoffset(&die);
	}
	assert_true(unit->count > 10);
	entry_skipper_free(&skipper);
	dwarf_end(dwarf);
}

/* Returns how many entries were left to libdw. */
static size_t expect_bounded(Elf *elf, const struct unit *unit, const Elf_Data *info)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct entry_skipper skipper = { 0 };
	size_t refused = 0;
	Dwarf_Die die;

	for (size_t i = 0; i < unit->count && dwarf_offdie(dwarf, unit->entries[i], &die); i++) {
		const uint8_t *after = entry_skip(&skipper, &die);

		refused += !after;
		assert_true(!after || (after > (const uint8_t *)die.addr &&
				       after < (const uint8_t *)info->d_buf + info->d_size));
	}
	entry_skipper_free(&skipper);
	dwarf_end(dwarf);
	return refused;
}

/* A run of one value also makes numbers without an end, and blocks longer than the unit. */
static void damage(uint8_t *bytes, size_t size, uint64_t *seed)
{
	static const uint8_t values[] = { 0, 0x7f, 0x80, 0xff };
	size_t at = random_below(seed, (uint32_t)size), run = 1 + random_below(seed, 12);

	if (random_below(seed, 2))
		bytes[at] = (uint8_t)random_below(seed, 256);
	else
		memset(bytes + at, values[random_below(seed, COUNT_OF(values))],
		       random_below(seed, 8) ? MIN(run, size - at) : size - at);
}

static void stays_within_the_section(void **state)
{
	struct binary *binary = binaries_build(*state);
	const struct elf_file *file = binary_file(binary);
	Elf_Data *info = elf_getdata(elf_file_section(file, ".debug_info"), NULL);
	Elf_Data *abbreviations = elf_getdata(elf_file_section(file, ".debug_abbrev"), NULL);
	uint64_t seed = 1;
	struct unit unit = { 0 };
	size_t refused = 0;

	expect_siblings(file->elf, &unit);
	for (int round = 0; round < ROUNDS; round++) {
		Elf_Data *data = round % 3 ? info : abbreviations, whole = *data;

		/* A block of the exact size lets a sanitizer see any read past its end. */
		if (round % 10 == 0)
			data->d_size = 1 + random_below(&seed, (uint32_t)whole.d_size);
		uint8_t *copy = malloc(data->d_size);

		assert_non_null(copy);
		data->d_buf = memcpy(copy, whole.d_buf, data->d_size);
		damage(copy, data->d_size, &seed);
		refused += expect_bounded(file->elf, &unit, info);
		*data = whole;
		free(copy);
	}
	assert_true(refused > 0);
	binary_close(binary);
}

#define BUILT_BY(command)                                                                          \
	{ command, stays_within_the_section, NULL, NULL,                                           \
	  (void *)(command " -O2 tests/programs/frameless.c") }

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_BY("gcc -gdwarf-4"),
		BUILT_BY("gcc -gdwarf-5"),
		BUILT_BY("${CLANG:-clang-19} -gdwarf-5"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
