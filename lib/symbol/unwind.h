/*
 * unwind.h: steps from a function's registers to its caller's, over a copy of the stack.
 * libdw reads the tables; its answer for an address is boiled down to a rule that is cheap to
 * apply.
 */
#ifndef CSG_SYMBOL_UNWIND_H
#define CSG_SYMBOL_UNWIND_H

#include "base/arena.h"
#include "symbol/binary.h"

/* Registers have DWARF's numbers. After the general ones comes the canonical frame address. */
enum { UNWIND_CFA = 32, UNWIND_REGISTERS };

struct unwind_machine {
	unsigned elf_machine;
	uint8_t registers, stack_pointer, frame_pointer, return_address;
	uint8_t call_size;  /* what a call pushes */
	uint64_t code_mask; /* the bits of a return address that are not a signature */
};

extern const struct unwind_machine unwind_x86_64, unwind_arm64;

struct unwind_state {
	const struct unwind_machine *machine;
	uint64_t pc;
	uint64_t registers[UNWIND_REGISTERS];
	uint64_t known; /* a bit for each register */
	struct span stack;
	uint64_t stack_address;
};

struct unwind_rule;

enum unwind_result {
	UNWIND_CALLER,	    /* pc is a return address */
	UNWIND_INTERRUPTED, /* the frame was a signal's, and pc is the next instruction to run */
	UNWIND_GUESSED,	    /* there was no rule, and pc comes from the frame pointer */
	UNWIND_OUTERMOST,
	UNWIND_RAN_OUT, /* the caller lies beyond the copied bytes */
	UNWIND_LOST,
};

/* Sets *out to the rule at address, or to NULL if there is none. It borrows from the binary too. */
int unwind_rule_at(struct binary *binary, const struct unwind_machine *machine, uint64_t address,
		   struct arena *arena, const struct unwind_rule **out, struct diag *diag);
/* Moves *state to the caller, with the first three results. rule may be NULL. */
enum unwind_result unwind_step(struct unwind_state *state, const struct unwind_rule *rule);

static inline void unwind_set(struct unwind_state *state, unsigned number, uint64_t value)
{
	state->registers[number] = value;
	state->known |= UINT64_C(1) << number;
}

static inline bool unwind_get(const struct unwind_state *state, uint64_t number, uint64_t *out)
{
	if (number >= UNWIND_REGISTERS || !(state->known >> number & 1))
		return false;
	*out = state->registers[number];
	return true;
}

#endif
