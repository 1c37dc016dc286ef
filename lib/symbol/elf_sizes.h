/* elf_sizes.h: how many bytes the sections and symbols of an ELF file take. */
#ifndef CSG_SYMBOL_ELF_SIZES_H
#define CSG_SYMBOL_ELF_SIZES_H

#include "base/strtab.h"
#include "symbol/elf_file.h"

/* Sums by name. A zeroed one is empty. */
struct size_sums {
	struct strtab names;
	u64_vec bytes; /* by the id of the name */
};

/* 0 for a name that is not there. */
uint64_t size_sums_get(const struct size_sums *sums, struct span name);
void size_sums_free(struct size_sums *sums);

/* The section that a linker would merge this one into: ".text" for ".text.main". */
struct span section_family(struct span section);
/* Adds each section under its family. */
int elf_section_sizes(const struct elf_file *file, struct size_sums *out, struct diag *diag);
/*
 * Adds the symbols in the sections of a family, each under its name less any suffix of a clone.
 * Aliases count once. Returns 1, 0 if the file is stripped and only exports were seen, or -1.
 */
int elf_symbol_sizes(const struct elf_file *file, struct span family, struct size_sums *out,
		     struct diag *diag);

#endif
