/* Any bytes as a DWARF expression, two for each operation, and as the stack that it reads. */
#include "symbol/unwind_expression.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct unwind_state state = { .machine = &unwind_x86_64,
				      .stack = fuzz_span(data, size),
				      .stack_address = 64 };
	Dwarf_Op operations[128] = { 0 };
	size_t count = MIN(size / 2, COUNT_OF(operations));
	uint64_t value;

	for (unsigned number = 0; number < UNWIND_REGISTERS; number += 2)
		unwind_set(&state, number, state.stack_address + number);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Word operand = (Dwarf_Word)(int8_t)data[2 * i + 1];

		operations[i] = (Dwarf_Op){ data[2 * i], operand, operand / 2, 0 };
	}
	require(unwind_evaluate(&state, operations, count, &value) != VALUE_FOUND || count > 0);
	return 0;
}
