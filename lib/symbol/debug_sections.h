/*
 * debug_sections.h: inflate a file's compressed DWARF before libdw does.
 *
 * libdw would inflate every section, one after another, with zlib. For the C library's debug file
 * that takes longer than all the rest of reading a recording.
 */
#ifndef CSG_SYMBOL_DEBUG_SECTIONS_H
#define CSG_SYMBOL_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "symbol/elf_file.h"

/*
 * dwarf_begin_elf, for functions, lines and call frames only. To be called once for a file, whose
 * debug sections then borrow from *memory. The caller frees that after dwarf_end, and after a
 * failure too.
 */
Dwarf *debug_sections_open(void **memory, const struct elf_file *file, bool with_lines);

#endif
