/* instruction.h: step through x86-64 or arm64 code, noting only where control and pointers go. */
#ifndef CSG_SYMBOL_INSTRUCTION_H
#define CSG_SYMBOL_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,    /* conditional or not */
	INSTRUCTION_ADDRESS, /* puts target, which may be a function, in a register or in memory */
};

enum instruction_operand {
	OPERAND_DIRECT,	  /* target is the destination */
	OPERAND_SLOT,	  /* target is the address of a pointer to the destination */
	OPERAND_COMPUTED, /* target is not known */
};

struct instruction {
	uint64_t address, target;
	uint32_t length;
	enum instruction_kind kind;
	enum instruction_operand operand;
};

/* Set the first four fields and zero the others. */
struct instruction_stream {
	unsigned machine;    /* EM_X86_64 or EM_AARCH64 */
	const uint8_t *code; /* borrowed */
	size_t size;
	uint64_t address;
	/* arm64 builds an address in steps: each register's page, and the slot it was read from. */
	uint64_t page[32], slot[32];
};

struct elf_file;

/* Empty unless the file holds all of those bytes. */
struct instruction_stream instruction_stream_at(const struct elf_file *file, uint64_t address,
						uint64_t size);
bool instruction_machine_known(unsigned machine);
/* Returns false at the end of the code, at a partial instruction, and for other machines. */
bool instruction_next(struct instruction_stream *stream, struct instruction *out);

#endif
