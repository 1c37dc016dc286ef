/* debug_file.h: find the local files that hold a binary's symbols and DWARF. */
#ifndef CSG_SYMBOL_DEBUG_FILE_H
#define CSG_SYMBOL_DEBUG_FILE_H

#include "symbol/elf_file.h"

bool debug_file_has_dwarf(const struct elf_file *file);
/* Opens the separate debug file of binary, found by build id or by .gnu_debuglink. */
bool debug_file_open(struct elf_file *out, const struct elf_file *binary);
/* Opens the file into which dwz moved the DWARF that owner shares with others. */
bool debug_file_open_shared(struct elf_file *out, const struct elf_file *owner, const char *name,
			    const char *build_id);
/*
 * The path of a member ("elf", "debug", "vdso", "kallsyms") of perf's build-id cache, which is
 * $PERF_BUILDID_DIR or ~/.debug. Returns false when there can be none.
 */
bool debug_file_cache_path(char *path, size_t size, const char *build_id, const char *member);

#endif
