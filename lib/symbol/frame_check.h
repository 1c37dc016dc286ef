/*
 * frame_check.h: whether libdw can run an entry of .eh_frame or .debug_frame in little memory.
 *
 * libdw keeps a rule for every register up to the highest that an instruction names, and copies
 * them all for each remembered state. So a few damaged bytes would cost gigabytes.
 */
#ifndef CSG_SYMBOL_FRAME_CHECK_H
#define CSG_SYMBOL_FRAME_CHECK_H

#include <elfutils/libdw.h>
#include <stdbool.h>

struct frame_entries {
	const unsigned char *ident; /* of the ELF file */
	Elf_Data *data;
	bool is_eh_frame;
};

/* The function's entry at offset, and the common entry that it refers to. */
bool frame_check_entry(const struct frame_entries *entries, Dwarf_Off offset);
/* Every entry that reading from the start can reach. */
bool frame_check_all(const struct frame_entries *entries);

#endif
