/* demangle.h: C++ and Rust names, and the suffixes that compilers give to clones. */
#ifndef CSG_SYMBOL_DEMANGLE_H
#define CSG_SYMBOL_DEMANGLE_H

#include "base/arena.h"
#include "base/buffer.h"

/* A symbol past the first limit, or whose name would pass the second, counts as not mangled. */
enum { DEMANGLE_MAX_SYMBOL = 8 << 10, DEMANGLE_MAX_NAME = 1 << 20 };

bool demangle_applies(const char *symbol);
/*
 * Appends the readable name, and returns how much of symbol it stands for: a suffix that starts
 * with a dot is left over. Returns 0 and appends nothing if symbol is not mangled.
 */
size_t demangle_append(struct buffer *out, struct span symbol, bool with_parameters);
/*
 * The readable name, without its argument list, in the arena; or `plain` if symbol is not mangled.
 * Returns NULL with *diag set when memory runs out.
 */
const char *demangle_into(struct arena *arena, const char *symbol, const char *plain,
			  struct diag *diag);
/* The same for a symbol that may end in @plt, which is kept. It is its own plain name. */
const char *demangle_symbol(struct arena *arena, const char *symbol, struct diag *diag);
/* symbol without suffixes such as .cold, .isra.0, .part.1 and .llvm.123. */
struct span demangle_stem(struct span symbol);

static inline size_t demangle_stem_length(const char *symbol)
{
	return demangle_stem(span_of(symbol)).len;
}

#endif
