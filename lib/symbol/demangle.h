/* demangle.h: C++ and Rust names, and the suffixes that compilers give to clones. */
#ifndef CSG_SYMBOL_DEMANGLE_H
#define CSG_SYMBOL_DEMANGLE_H

#include "base/arena.h"

bool demangle_applies(const char *symbol);
/*
 * The readable name, without its argument list, in the arena; or `plain` if symbol is not mangled.
 * Returns NULL with *diag set when memory runs out.
 */
const char *demangle_into(struct arena *arena, const char *symbol, const char *plain,
			  struct diag *diag);
/* The same for a symbol that may end in @plt, which is kept. It is its own plain name. */
const char *demangle_symbol(struct arena *arena, const char *symbol, struct diag *diag);
/* The length of symbol without suffixes such as .cold, .isra.0, .part.1 and .llvm.123. */
size_t demangle_stem_length(const char *symbol);

#endif
