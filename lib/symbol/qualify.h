/* qualify.h: the namespaces and classes around a C++ function that has no mangled name. */
#ifndef CSG_SYMBOL_QUALIFY_H
#define CSG_SYMBOL_QUALIFY_H

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"

/* The children of the scopes that have been searched. A zeroed one is ready. */
struct qualifier {
	struct map list_ids; /* by the address of a scope's entry */
	VEC(struct child_list) lists;
	VEC(struct child_entry) children;
};

/*
 * GCC gives no linkage name to a function that is private to its file. Returns name with its scopes
 * before it, in the arena, or name itself if there are none. NULL when memory runs out.
 */
const char *qualify_name(struct qualifier *q, struct arena *arena, Dwarf_Die function,
			 const char *name, struct diag *diag);
void qualifier_free(struct qualifier *q);

#endif
