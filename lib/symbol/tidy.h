/* tidy.h: from a symbol as a profiler or debugger printed it, to the name of its frame. */
#ifndef CSG_SYMBOL_TIDY_H
#define CSG_SYMBOL_TIDY_H

#include "base/buffer.h"

/* "f" for "f+0x1c". */
struct span tidy_drop_offset(struct span symbol);
/*
 * Without the argument list and what follows it. The parentheses of operator(), templates,
 * lambdas and their enclosing functions, (anonymous namespace) and Go's (*T).M are part of the
 * name.
 */
struct span tidy_drop_arguments(struct span symbol);
/*
 * Appends the name: both of the above, half-demangled legacy Rust repaired, and a Java class
 * without its leading L. It is empty only if symbol is blank. symbol must not lie in out.
 */
void tidy_symbol(struct buffer *out, struct span symbol);

#endif
