/* scopes.h: a DWARF unit's functions and inlined calls, flattened for lookup by address. */
#ifndef CSG_SYMBOL_SCOPES_H
#define CSG_SYMBOL_SCOPES_H

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "symbol/source.h"

struct scope {
	Dwarf_Die die;
	uint32_t parent; /* the scope it was inlined into, or NO_ID */
	/* Left NULL and zero for the user to fill when it first needs them. */
	const struct source_function *function;
	struct source_frame call;

	/* Private. */
	bool is_unread;	      /* a function whose entries were passed over */
	struct scopes *inner; /* of such a function, once it is asked about */
};

/* From address up to the next run, the innermost scope is this one, or NO_ID. */
struct scope_run {
	uint64_t address;
	uint32_t scope;
};

struct scopes {
	VEC(struct scope) all;
	VEC(struct scope_run) runs;

	/* Private. */
	Dwarf_Die unit;
	uint64_t code_start;
	bool has_unread;
};

/* out starts zeroed. Ranges that begin below code_start are of code that the linker dropped. */
int scopes_read(struct scopes *out, Dwarf_Die *unit, uint64_t code_start, struct diag *diag);
/*
 * Sets *id to the innermost scope at address, or NO_ID, and *all to the array that it and its
 * parents are in, borrowed until the next call. Lowers *end to where that stops being so.
 */
int scopes_find(struct scopes *scopes, uint64_t address, struct scope **all, uint32_t *id,
		uint64_t *end, struct diag *diag);
void scopes_free(struct scopes *scopes);

#endif
