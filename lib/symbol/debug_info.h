/* debug_info.h: addresses to inline chains and lines, from DWARF. Units are read on first use. */
#ifndef CSG_SYMBOL_DEBUG_INFO_H
#define CSG_SYMBOL_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "symbol/elf_file.h"
#include "symbol/source.h"

struct debug_info;

typedef VEC(struct source_frame) source_frame_vec;

/* Sets *out to NULL if the file, which must outlive it, has no DWARF that can be read. */
int debug_info_open(struct debug_info **out, const struct elf_file *file, bool with_lines,
		    struct diag *diag);
/* Accepts NULL. */
void debug_info_close(struct debug_info *info);
/* Borrowed until debug_info_close. */
Dwarf *debug_info_dwarf(const struct debug_info *info);
/*
 * Replaces *frames with the chain at address, outermost first, and lowers *end to where the answer
 * stops holding. Where DWARF has a line but no function, that is one frame whose function is NULL.
 */
int debug_info_locate(struct debug_info *info, uint64_t address, source_frame_vec *frames,
		      uint64_t *end, struct diag *diag);

#endif
