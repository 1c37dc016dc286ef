#include "symbol/unwind_expression.h"

#include <dwarf.h>

enum { MAX_OPERANDS = 16, WORD_BITS = 64 };

struct operands {
	uint64_t at[MAX_OPERANDS];
	size_t len;
};

/* The value that an operation pushes, if that is all it does. */
static bool pushes(const struct unwind_state *state, const struct operands *stack,
		   const Dwarf_Op *op, uint64_t *out)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		*out = op->atom - DW_OP_lit0;
		return true;
	}
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		*out = op->number;
		return true;
	}
	if (op->atom == DW_OP_dup || op->atom == DW_OP_over) {
		size_t depth = op->atom == DW_OP_dup ? 1 : 2;

		*out = stack->len >= depth ? stack->at[stack->len - depth] : 0;
		return stack->len >= depth;
	}
	if (op->atom == DW_OP_call_frame_cfa)
		return unwind_get(state, UNWIND_CFA, out);
	bool is_short = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;

	if ((!is_short && op->atom != DW_OP_bregx) ||
	    !unwind_get(state, is_short ? (uint64_t)op->atom - DW_OP_breg0 : op->number, out))
		return false;
	*out += is_short ? op->number : op->number2;
	return true;
}

static bool compare(unsigned atom, int64_t a, int64_t b)
{
	if (a == b)
		return atom == DW_OP_eq || atom == DW_OP_le || atom == DW_OP_ge;
	if (a < b)
		return atom == DW_OP_ne || atom == DW_OP_le || atom == DW_OP_lt;
	return atom == DW_OP_ne || atom == DW_OP_ge || atom == DW_OP_gt;
}

static bool combine(unsigned atom, uint64_t *a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_or:
		*a |= b;
		return true;
	case DW_OP_shl:
		*a = b < WORD_BITS ? *a << b : 0;
		return true;
	case DW_OP_shr:
		*a = b < WORD_BITS ? *a >> b : 0;
		return true;
	default:
		*a = compare(atom, (int64_t)*a, (int64_t)b);
		return atom >= DW_OP_eq && atom <= DW_OP_ne;
	}
}

static enum unwind_value operate(const struct unwind_state *state, struct operands *stack,
				 const Dwarf_Op *op)
{
	uint64_t value;

	if (stack->len < MAX_OPERANDS && pushes(state, stack, op, &value)) {
		stack->at[stack->len++] = value;
		return VALUE_FOUND;
	}
	if (stack->len == 0)
		return VALUE_UNKNOWN;
	uint64_t *top = &stack->at[stack->len - 1];

	if (op->atom == DW_OP_deref)
		return unwind_load(state, top);
	if (op->atom == DW_OP_plus_uconst) {
		*top += op->number;
		return VALUE_FOUND;
	}
	stack->len--;
	return op->atom == DW_OP_drop || (stack->len > 0 && combine(op->atom, top - 1, *top))
		       ? VALUE_FOUND
		       : VALUE_UNKNOWN;
}

enum unwind_value unwind_evaluate(const struct unwind_state *state, const Dwarf_Op *operations,
				  size_t count, uint64_t *out)
{
	struct operands stack = { 0 };

	for (size_t i = 0; i < count; i++) {
		enum unwind_value status = operate(state, &stack, &operations[i]);

		if (status != VALUE_FOUND)
			return status;
	}
	if (stack.len == 0)
		return VALUE_UNKNOWN;
	*out = stack.at[stack.len - 1];
	return VALUE_FOUND;
}
