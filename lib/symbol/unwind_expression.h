/* unwind_expression.h: the DWARF expressions of PLTs, signal frames and realigned stacks. */
#ifndef CSG_SYMBOL_UNWIND_EXPRESSION_H
#define CSG_SYMBOL_UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "symbol/unwind.h"

enum unwind_value { VALUE_FOUND, VALUE_UNKNOWN, VALUE_BELOW_COPY, VALUE_BEYOND_COPY };

/* Replaces the address *value by the word that the stack held there. */
static inline enum unwind_value unwind_load(const struct unwind_state *state, uint64_t *value)
{
	uint64_t at = *value - state->stack_address;

	if (*value < state->stack_address)
		return VALUE_BELOW_COPY;
	if (at > state->stack.len || state->stack.len - at < sizeof *value)
		return VALUE_BEYOND_COPY;
	*value = load_le64(state->stack.ptr + at);
	return VALUE_FOUND;
}

/* An expression with branches gives VALUE_UNKNOWN. */
enum unwind_value unwind_evaluate(const struct unwind_state *state, const Dwarf_Op *operations,
				  size_t count, uint64_t *out);

#endif
