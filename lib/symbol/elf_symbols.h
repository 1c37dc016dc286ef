/* elf_symbols.h: an ELF file's functions, and how it links to other files. */
#ifndef CSG_SYMBOL_ELF_SYMBOLS_H
#define CSG_SYMBOL_ELF_SYMBOLS_H

#include "base/arena.h"
#include "symbol/elf_file.h"
#include "symbol/symbol_table.h"

/* An entry of the global offset table, and what the loader puts there. */
struct elf_slot {
	uint64_t address;
	const char *import; /* a symbol of any file, or NULL for target in this one */
	uint64_t target;
	bool chooser; /* target is an ifunc */
};

struct elf_symbols {
	struct symbol_table functions;
	VEC(struct elf_slot) slots; /* by address */
	VEC(struct symbol) exports; /* by name */
	struct arena names;
};

/* out starts zeroed, and borrows from both files. debug may be closed. */
int elf_symbols_read(struct elf_symbols *out, const struct elf_file *file,
		     const struct elf_file *debug, struct diag *diag);
const struct elf_slot *elf_symbols_slot(const struct elf_symbols *symbols, uint64_t address);
/* The exported functions of that name, of which there is one for each symbol version. */
const struct symbol *elf_symbols_exports(const struct elf_symbols *symbols, const char *name,
					 size_t *count);
void elf_symbols_free(struct elf_symbols *symbols);

#endif
