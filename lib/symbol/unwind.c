#include "symbol/unwind.h"

#include <dwarf.h>

#include "base/util.h"
#include "symbol/unwind_expression.h"

enum { WORD = 8 };

const struct unwind_machine unwind_x86_64 = { .elf_machine = EM_X86_64,
					      .registers = 17,
					      .stack_pointer = 7,
					      .frame_pointer = 6,
					      .return_address = 16,
					      .call_size = WORD,
					      .code_mask = UINT64_MAX };
const struct unwind_machine unwind_arm64 = { .elf_machine = EM_AARCH64,
					     .registers = 32,
					     .stack_pointer = 31,
					     .frame_pointer = 29,
					     .return_address = 30,
					     .code_mask = (UINT64_C(1) << 48) - 1 };

/* How to find one value: a register plus an offset, or an expression; then perhaps a load. */
struct recipe {
	const Dwarf_Op *expression; /* owned by libdw */
	uint64_t offset;
	uint32_t length; /* of the expression */
	uint8_t target, base;
	bool loads;
};

struct unwind_rule {
	struct recipe cfa;
	bool is_signal, is_outermost;
	uint8_t return_column, count;
	struct recipe saved[]; /* a register that is left out keeps its value */
};

/* libdw keeps the short forms in memory that does not last, so each must be recognised here. */
static struct recipe recipe_of(const Dwarf_Op *ops, size_t length, bool loads)
{
	if (length == 1 && (ops->atom == DW_OP_bregx || ops->atom == DW_OP_regx))
		return (struct recipe){ .base = (uint8_t)MIN(ops->number, UNWIND_REGISTERS),
					.offset = ops->atom == DW_OP_bregx ? ops->number2 : 0,
					.loads = loads && ops->atom == DW_OP_bregx };
	if (ops->atom == DW_OP_call_frame_cfa &&
	    (length == 1 || (length == 2 && ops[1].atom == DW_OP_plus_uconst)))
		return (struct recipe){ .base = UNWIND_CFA,
					.offset = length == 2 ? ops[1].number : 0,
					.loads = loads };
	return (struct recipe){ .expression = ops, .length = (uint32_t)length, .loads = loads };
}

static bool read_frame(Dwarf_Frame *frame, const struct unwind_machine *machine,
		       struct unwind_rule *rule, struct recipe *saved)
{
	int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
	Dwarf_Op room[3], *ops;
	size_t length;

	if (return_column < 0 || return_column >= machine->registers ||
	    dwarf_frame_cfa(frame, &ops, &length) != 0 || length == 0)
		return false;
	rule->return_column = (uint8_t)return_column;
	rule->cfa = recipe_of(ops, length, false);
	for (uint8_t number = 0; number < machine->registers; number++) {
		if (dwarf_frame_register(frame, number, room, &ops, &length) != 0)
			return false;
		/* libdw also calls an untouched rbx undefined, so only this one counts. */
		if (number == return_column)
			rule->is_outermost = length == 0 && ops;
		bool is_value = length > 1 && ops[length - 1].atom == DW_OP_stack_value;

		if (length == 0)
			continue;
		struct recipe recipe = recipe_of(ops, length - is_value, !is_value);

		recipe.target = number;
		saved[rule->count++] = recipe;
	}
	return true;
}

/* Some linkers write no tables for the PLT, where all is still as the call left it. */
static bool read_entry(const struct symbol *symbol, uint64_t address,
		       const struct unwind_machine *machine, struct unwind_rule *rule,
		       struct recipe *saved)
{
	*rule = (struct unwind_rule){
		.cfa = { .base = machine->stack_pointer, .offset = machine->call_size },
		.return_column = machine->return_address,
		.count = machine->call_size > 0,
	};
	*saved = (struct recipe){ .target = machine->return_address,
				  .base = machine->stack_pointer,
				  .loads = true };
	return symbol && (symbol->stub || symbol->address == address);
}

int unwind_rule_at(struct binary *binary, const struct unwind_machine *machine, uint64_t address,
		   struct arena *arena, const struct unwind_rule **out, struct diag *diag)
{
	struct recipe saved[UNWIND_REGISTERS];
	struct unwind_rule head = { 0 }, *rule;

	*out = NULL;
	if (binary_file(binary)->machine != machine->elf_machine)
		return 0;
	Dwarf_Frame *frame = binary_call_frame(binary, address);
	bool found = frame ? read_frame(frame, machine, &head, saved)
			   : read_entry(binary_symbol_at(binary, address), address, machine, &head,
					saved);

	free(frame);
	if (!found)
		return 0;
	*out = rule = arena_array(arena, 1, sizeof head + head.count * sizeof *saved, diag);
	if (!rule)
		return -1;
	*rule = head;
	memcpy(rule->saved, saved, head.count * sizeof *saved);
	return 0;
}

static inline enum unwind_value follow(const struct unwind_state *state,
				       const struct recipe *recipe, uint64_t *out)
{
	enum unwind_value status = VALUE_FOUND;

	if (recipe->expression)
		status = unwind_evaluate(state, recipe->expression, recipe->length, out);
	else if (unwind_get(state, recipe->base, out))
		*out += recipe->offset;
	else
		status = VALUE_UNKNOWN;
	return status == VALUE_FOUND && recipe->loads ? unwind_load(state, out) : status;
}

/* An arm64 frame record tells nothing of the stack pointer, but the rule says where it lies. */
static enum unwind_value find_cfa(const struct unwind_state *state, const struct unwind_rule *rule,
				  uint64_t *out)
{
	enum unwind_value status = follow(state, &rule->cfa, out);

	for (size_t i = 0; status == VALUE_UNKNOWN && i < rule->count; i++) {
		const struct recipe *saved = &rule->saved[i];

		if (!state->machine->call_size && saved->target == state->machine->frame_pointer &&
		    saved->base == UNWIND_CFA && unwind_get(state, saved->target, out)) {
			*out -= saved->offset;
			status = VALUE_FOUND;
		}
	}
	return status;
}

static enum unwind_result step_by_frame_pointer(struct unwind_state *state)
{
	const struct unwind_machine *machine = state->machine;
	uint64_t record;

	if (!unwind_get(state, machine->frame_pointer, &record) || record % WORD != 0 ||
	    record < state->registers[machine->stack_pointer])
		return UNWIND_LOST;
	uint64_t outer = record, pc = record + WORD;

	if (unwind_load(state, &outer) != VALUE_FOUND || unwind_load(state, &pc) != VALUE_FOUND)
		return UNWIND_LOST;
	state->known = 0;
	unwind_set(state, machine->stack_pointer, record + WORD + WORD);
	if (!machine->call_size) /* then that is only a lower bound */
		state->known = 0;
	unwind_set(state, machine->frame_pointer, outer);
	state->pc = pc & machine->code_mask;
	return UNWIND_GUESSED;
}

/* Returns what became of the return address. */
static enum unwind_value restore_registers(struct unwind_state *state,
					   const struct unwind_rule *rule)
{
	enum unwind_value status[UNWIND_REGISTERS], of_return = VALUE_FOUND;
	uint64_t values[UNWIND_REGISTERS];

	for (size_t i = 0; i < rule->count; i++)
		status[i] = follow(state, &rule->saved[i], &values[i]);
	unwind_set(state, state->machine->stack_pointer, state->registers[UNWIND_CFA]);
	for (size_t i = 0; i < rule->count; i++) {
		unsigned target = rule->saved[i].target;

		/* In an epilogue, the tables still list registers that have been popped. */
		if (status[i] == VALUE_FOUND)
			unwind_set(state, target, values[i]);
		else if (status[i] != VALUE_BELOW_COPY)
			state->known &= ~(UINT64_C(1) << target);
		if (target == rule->return_column)
			of_return = status[i];
	}
	return of_return;
}

enum unwind_result unwind_step(struct unwind_state *state, const struct unwind_rule *rule)
{
	const struct unwind_machine *machine = state->machine;
	uint64_t old_top = state->registers[machine->stack_pointer], old_pc = state->pc, cfa = 0;

	if (!rule)
		return step_by_frame_pointer(state);
	if (rule->is_outermost)
		return UNWIND_OUTERMOST;
	enum unwind_value status = find_cfa(state, rule, &cfa);

	if (status == VALUE_FOUND) {
		unwind_set(state, UNWIND_CFA, cfa);
		status = restore_registers(state, rule);
	}
	if (status == VALUE_BEYOND_COPY)
		return UNWIND_RAN_OUT;
	if (status == VALUE_UNKNOWN || !unwind_get(state, rule->return_column, &state->pc))
		return UNWIND_LOST;
	state->pc &= machine->code_mask;
	if (rule->is_signal)
		return UNWIND_INTERRUPTED;
	if (state->pc == 0)
		return UNWIND_OUTERMOST;
	uint64_t top = state->registers[machine->stack_pointer];

	if (top < old_top || (state->pc == old_pc && (top == old_top || status != VALUE_FOUND)))
		return UNWIND_LOST;
	/* A call has overwritten arm64's link register, so the caller must have saved it. */
	if (!machine->call_size)
		state->known &= ~(UINT64_C(1) << machine->return_address);
	return UNWIND_CALLER;
}
