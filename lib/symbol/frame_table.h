/* frame_table.h: the rows of .eh_frame or .debug_frame, from libdw but only for sound entries. */
#ifndef CSG_SYMBOL_FRAME_TABLE_H
#define CSG_SYMBOL_FRAME_TABLE_H

#include "symbol/elf_file.h"
#include "symbol/frame_check.h"

/* A zeroed one has no rows. */
struct frame_table {
	Dwarf_CFI *rows;
	struct frame_entries entries;
	/* With .eh_frame_hdr, an entry is checked when it is needed. Otherwise all have been. */
	const uint8_t *index;
	size_t index_count;
	uint64_t index_address, entries_address;
	size_t checked_rank; /* in the index, of the last entry that passed */
};

/* Both leave a table that is missing or damaged without rows. It borrows from their argument. */
void frame_table_open_eh(struct frame_table *table, const struct elf_file *file);
void frame_table_open_debug(struct frame_table *table, const struct elf_file *file, Dwarf *dwarf);
/* The caller frees it. NULL if there is none. */
Dwarf_Frame *frame_table_row(struct frame_table *table, uint64_t address);
void frame_table_close(struct frame_table *table);

#endif
