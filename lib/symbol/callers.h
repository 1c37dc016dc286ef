/* callers.h: the way back from a function to the code that calls it or jumps to it. */
#ifndef CSG_SYMBOL_CALLERS_H
#define CSG_SYMBOL_CALLERS_H

#include "symbol/calls.h"

/*
 * Control entered the binary by a pointer or from another file. Tail calls aside, it then made one
 * call, and reached callee. Sets *out to the function that made the call if only one can have, and
 * else to NULL.
 */
int callers_find_sole(struct calls *calls, const struct symbol *callee, const struct symbol **out,
		      struct diag *diag);

#endif
