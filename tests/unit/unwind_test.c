/* Unwinding through arm64 frames and x86-64 PLTs, damaged tables, and JIT maps against brute force.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "support/binaries.h"
#include "support/unit.h"
#include "symbol/jit_map.h"
#include "symbol/unwind.h"

enum { FP = 29, LR = 30, SP = 31, STACK = 0x7000, BODY = 8 };

/* A function with a frame of 32 bytes, whose record lies at the bottom. */
static struct binary *assemble_arm64(void)
{
	return binaries_build(
		"printf '%s\\n' .cfi_startproc nop 'stp x29, x30, [sp, -32]!' "
		"'.cfi_def_cfa_offset 32' '.cfi_offset 29, -32' '.cfi_offset 30, -24' nop nop "
		".cfi_endproc | ${CLANG:-clang-19} --target=aarch64-linux-gnu -c -x assembler -");
}

static struct unwind_state state_over(const uint64_t *words, size_t count)
{
	struct unwind_state state = { .machine = &unwind_arm64,
				      .stack = { (const char *)words, count * sizeof *words },
				      .stack_address = STACK };

	unwind_set(&state, SP, STACK);
	unwind_set(&state, FP, STACK);
	unwind_set(&state, LR, 0x111);
	return state;
}

TEST(arm64_steps)
{
	/* The first return address is signed. */
	const uint64_t words[] = { STACK + 32, 0x002a000000000222, 0, 0, STACK + 64, 0x333, 0, 0 };
	const struct unwind_rule *entry = NULL, *body;
	struct binary *binary = assemble_arm64();
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	uint64_t start = 0;

	/* In a file that is not linked, the tables put the function at some small address. */
	for (; !entry && start < 256; start += entry ? 0 : 4)
		assert_ok(unwind_rule_at(binary, &unwind_arm64, start, &arena, &entry, &diag));
	assert_ok(unwind_rule_at(binary, &unwind_arm64, start + BODY, &arena, &body, &diag));
	assert_true(entry && body);
	struct unwind_state at = state_over(words, COUNT_OF(words));

	assert_int_equal(unwind_step(&at, entry), UNWIND_CALLER);
	assert_int_equal(at.pc, 0x111);
	assert_int_equal(unwind_step(&at, body), UNWIND_CALLER);
	assert_int_equal(at.pc, 0x222);
	assert_int_equal(unwind_step(&at, body), UNWIND_CALLER);
	assert_int_equal(at.pc, 0x333);
	assert_int_equal(unwind_step(&at, body), UNWIND_RAN_OUT);

	at = state_over(words, COUNT_OF(words));
	assert_int_equal(unwind_step(&at, NULL), UNWIND_GUESSED);
	assert_int_equal(at.pc, 0x222);
	assert_int_equal(unwind_step(&at, body), UNWIND_CALLER);
	assert_int_equal(at.pc, 0x333);
	assert_int_equal(unwind_step(&at, entry), UNWIND_LOST);
	arena_free(&arena);
	binary_close(binary);
}

/* One expression covers all of a lazy stub: its jump, then a push, then another jump. */
TEST(x86_64_plt)
{
	enum { X86_SP = 7, STUB = 16, AFTER_PUSH = 11 };
	const uint64_t words[] = { 0x111, 0x222 };
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct binary *binary = binary_open("/proc/self/exe", &diag);
	GElf_Shdr plt;

	assert_non_null(binary);
	bool applies = binary_file(binary)->machine == EM_X86_64 &&
		       !elf_file_section(binary_file(binary), ".plt.sec") &&
		       gelf_getshdr(elf_file_section(binary_file(binary), ".plt"), &plt);

	for (size_t pushed = 0; applies && pushed < 2; pushed++) {
		struct unwind_state at = { .machine = &unwind_x86_64,
					   .pc = plt.sh_addr + STUB + pushed * AFTER_PUSH,
					   .stack = { (const char *)words, sizeof words },
					   .stack_address = STACK };
		const struct unwind_rule *rule;

		unwind_set(&at, X86_SP, STACK);
		unwind_set(&at, unwind_x86_64.return_address, at.pc);
		assert_ok(unwind_rule_at(binary, &unwind_x86_64, at.pc, &arena, &rule, &diag));
		assert_int_equal(unwind_step(&at, rule), UNWIND_CALLER);
		assert_int_equal(at.pc, words[pushed]);
	}
	arena_free(&arena);
	binary_close(binary);
	if (!applies)
		skip();
}

/* Two functions, of which the first has these directives. */
static struct binary *link_with(const char *directives, const char *section, const char *flags)
{
	struct buffer command = { 0 };

	buffer_printf(
		&command,
		"printf '%%s\\n' '.cfi_sections %s' odd: .cfi_startproc nop %s nop .cfi_endproc "
		"plain: .cfi_startproc nop .cfi_endproc | "
		"cc -g -shared -nostdlib %s -x assembler -",
		section, directives, flags);
	struct binary *binary = binaries_build(buffer_text(&command));

	buffer_free(&command);
	return binary;
}

/* A bit for each of the two functions whose last byte has a row. */
static int rows_in(struct binary *binary)
{
	struct source_location location;
	struct diag diag = { 0 };
	size_t count;
	const struct symbol *functions = binary_symbols(binary, &count);
	int found = 0;

	assert_int_equal(count, 2);
	assert_ok(binary_locate(binary, functions->address, &location, &diag));
	for (size_t i = 0; i < count; i++) {
		Dwarf_Frame *row =
			binary_call_frame(binary, functions[i].address + functions[i].size - 1);

		found |= (row != NULL) << i;
		free(row);
	}
	binary_close(binary);
	return found;
}

TEST(entries_that_would_fill_memory_have_no_rows)
{
	const char *usual = "'.cfi_undefined 100' .cfi_remember_state";
	const char *huge_register = "'.cfi_undefined 1000000'";
	const char *many_states = "'.rept 1000' .cfi_remember_state .endr";
	const char *no_index = "-Wl,--no-eh-frame-hdr", *packed = "-gz";

	assert_int_equal(rows_in(link_with(usual, ".eh_frame", "")), 3);
	assert_int_equal(rows_in(link_with(huge_register, ".eh_frame", "")), 2);
	assert_int_equal(rows_in(link_with(many_states, ".eh_frame", "")), 2);
	assert_int_equal(rows_in(link_with(usual, ".eh_frame", no_index)), 3);
	assert_int_equal(rows_in(link_with(huge_register, ".eh_frame", no_index)), 0);
	assert_int_equal(rows_in(link_with(usual, ".debug_frame", packed)), 3);
	assert_int_equal(rows_in(link_with(huge_register, ".debug_frame", packed)), 0);
}

static void check_random_map(uint64_t *seed)
{
	enum { SPACE = 200, LONGEST = 40 };
	uint32_t owners[SPACE + LONGEST] = { 0 }, count = random_below(seed, 30);
	struct buffer text = { 0 };
	struct jit_map map = { 0 };
	struct diag diag = { 0 };
	struct input in;

	for (uint32_t id = 1; id <= count; id++) {
		uint32_t start = random_below(seed, SPACE), size = random_below(seed, LONGEST);

		buffer_printf(&text, id % 2 ? "%x %x %u f\n" : "0x%016X\t0x%x  %u f\r\n", start,
			      size, id);
		while (size-- > 0)
			owners[start + size] = id;
	}
	assert_ok(input_open_memory(&in, "map", buffer_span(&text), &diag));
	assert_ok(jit_map_read(&map, &in, &diag));
	for (size_t address = 0; address < COUNT_OF(owners); address++) {
		const struct symbol *found = symbol_table_find(&map.table, address);
		char name[16];

		snprintf(name, sizeof name, "%u f", owners[address]);
		assert_string_equal(found ? found->name : "0 f", name);
	}
	input_close(&in);
	jit_map_free(&map);
	buffer_free(&text);
}

TEST(later_entries_of_a_jit_map_win)
{
	uint64_t seed = 1;

	for (int i = 0; i < 300; i++)
		check_random_map(&seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arm64_steps),
		cmocka_unit_test(x86_64_plt),
		cmocka_unit_test(entries_that_would_fill_memory_have_no_rows),
		cmocka_unit_test(later_entries_of_a_jit_map_win),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
