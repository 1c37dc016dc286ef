/*
 * binary.h: a program or shared library: its functions, and the source behind each address.
 *
 * Addresses are link-time ones, as nm prints them. Everything is read on first use, so a binary
 * serves one thread at a time. Pointers are borrowed until binary_close unless noted.
 *
 * To charge a function's bytes to inline paths and lines:
 *
 *	for (at = symbol->address; at < end; at = location.end) {
 *		if (binary_locate(binary, at, &location, diag) < 0) ...
 *		bytes = (location.end < end ? location.end : end) - at;
 *	}
 */
#ifndef CSG_SYMBOL_BINARY_H
#define CSG_SYMBOL_BINARY_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"
#include "symbol/elf_file.h"
#include "symbol/elf_symbols.h"
#include "symbol/source.h"

struct binary;

/* Returns NULL with *diag set on failure. Finds the separate debug file, if there is one. */
struct binary *binary_open(const char *path, struct diag *diag);
/* The same for an image in memory, such as the vdso, which is copied. */
struct binary *binary_open_image(const char *name, const void *image, size_t size,
				 struct diag *diag);
/* Accepts NULL. */
void binary_close(struct binary *binary);

/* Lower-case hexadecimal, or "" when the linker wrote none. */
const char *binary_build_id(const struct binary *binary);
const struct elf_file *binary_file(const struct binary *binary);
const struct elf_symbols *binary_elf_symbols(const struct binary *binary);

/*
 * The functions and PLT stubs by address, with one name for each address. A compiler's clones
 * (f.cold, f.isra.0) are symbols of their own, for which binary_locate gives frames[0] = f.
 */
const struct symbol *binary_symbols(const struct binary *binary, size_t *count);
/* The symbol that covers address, or NULL. */
const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address);

/* Before the first binary_locate: files and line tables are not wanted, which saves much time. */
void binary_omit_lines(struct binary *binary);
/*
 * The inline chain at address, from DWARF or else from the symbol alone; depth is 0 when neither
 * knows it. out->frames is borrowed until the next call. Fails only when memory runs out.
 */
int binary_locate(struct binary *binary, uint64_t address, struct source_location *out,
		  struct diag *diag);

/*
 * The row for address of .eh_frame or, once the DWARF is loaded, of .debug_frame. The caller frees
 * it. NULL if there is none, or its entry is damaged.
 */
Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address);

enum frame_state {
	FRAME_STATE_UNKNOWN,
	FRAME_STATE_LINKED,   /* the frame pointer points at this function's frame record */
	FRAME_STATE_UNLINKED, /* it has none here, so a frame-pointer walk misses its caller */
	FRAME_STATE_OUTERMOST,
};
/* What the unwind tables say of the moment before the instruction at address runs. */
enum frame_state binary_frame_state(struct binary *binary, uint64_t address);

#endif
