/* symbol_table.h: named address ranges, from an ELF file, the kernel or a JIT. */
#ifndef CSG_SYMBOL_SYMBOL_TABLE_H
#define CSG_SYMBOL_SYMBOL_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* In the order in which aliases are preferred. */
enum symbol_binding { SYMBOL_GLOBAL, SYMBOL_LOCAL, SYMBOL_WEAK };

struct symbol {
	uint64_t address, size;
	const char *name; /* borrowed */
	enum symbol_binding binding;
	bool unsized; /* size is only a limit: the symbol ends where the next one begins */
	bool stub;    /* a PLT entry, named NAME@plt */
	bool chooser; /* an ifunc: it returns the implementation that suits the CPU */
};

/* Push symbols in any order, then sort. */
struct symbol_table {
	VEC(struct symbol) symbols;
};

/* Also keeps one name for each address, the one that perf would show, and ends overlaps. */
void symbol_table_sort(struct symbol_table *table);
/* The symbol that covers address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/* The first address past address at which symbol_table_find gives another answer. */
uint64_t symbol_table_boundary(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

#endif
