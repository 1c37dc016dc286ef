/* Any bytes as a binary: its sizes, symbols, calls, unwind rules and DWARF. */
#include "fuzz.h"
#include "symbol/calls.h"
#include "symbol/elf_sizes.h"
#include "symbol/unwind.h"

enum { MOST_SYMBOLS = 16, MOST_STEPS = 16 };

static void measure(const struct elf_file *file, struct diag *diag)
{
	struct size_sums sections = { 0 }, symbols = { 0 };

	elf_section_sizes(file, &sections, diag);
	elf_symbol_sizes(file, SPAN(".text"), &symbols, diag);
	size_sums_free(&sections);
	size_sums_free(&symbols);
}

static void unwind(struct binary *binary, uint64_t address, struct span stack)
{
	struct unwind_state state = { .machine = &unwind_x86_64, .pc = address, .stack = stack };
	const struct unwind_rule *rule;
	struct arena arena = { 0 };
	struct diag diag = { 0 };

	unwind_set(&state, state.machine->stack_pointer, 0);
	unwind_set(&state, state.machine->frame_pointer, 32);
	require_ok(unwind_rule_at(binary, state.machine, address, &arena, &rule, &diag));
	unwind_step(&state, rule);
	binary_frame_state(binary, address);
	arena_free(&arena);
}

static void study(struct calls *calls, const struct symbol *function, struct span stack)
{
	struct source_location location;
	uint64_t at = function->address;
	struct diag diag = { 0 };
	struct call_sites sites;

	require_ok(calls_in(calls, function, &sites, &diag));
	require_ok(calls_address_taken(calls, function, &diag));
	for (int step = 0; step < MOST_STEPS && at < UINT64_MAX; step++, at = location.end) {
		require_ok(binary_locate(calls->binary, at, &location, &diag));
		require(location.end > at);
		for (size_t i = 0; i < location.depth; i++)
			require(location.frames[i].file && location.frames[i].function->name);
		unwind(calls->binary, at, stack);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct diag diag = { 0 };
	struct calls calls = { .binary = binary_open_image("in", fuzz_span(data, size).ptr, size,
							   &diag) };
	size_t count;

	if (!calls.binary)
		return 0;
	const struct symbol *symbols = binary_symbols(calls.binary, &count);

	measure(binary_file(calls.binary), &diag);
	for (size_t i = 0; i < MIN(count, MOST_SYMBOLS); i++)
		study(&calls, &symbols[i], fuzz_span(data, size));
	calls_close(&calls);
	return 0;
}
