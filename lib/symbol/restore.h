/*
 * restore.h: the frames between a return address and the next function that a stack shows.
 *
 * The call before the return address names the function that was entered. If that is not the one
 * seen next, control went on through tail calls and, when the one seen has no frame record,
 * through exactly one call that left no trace. What all such routes have in common is restored.
 * Where the call names nothing, the search goes backwards, for the only caller that fits.
 */
#ifndef CSG_SYMBOL_RESTORE_H
#define CSG_SYMBOL_RESTORE_H

#include "symbol/calls.h"

struct function_place {
	struct calls *calls;
	const struct symbol *symbol; /* NULL where the binary names none */
};

struct restored_frame {
	struct calls *calls;
	struct source_frame source; /* line is 0 where several calls fit */
	bool inlined;
	bool after_gap, indirect;
};

/* A zeroed one is ready. It holds the last answer, and working space. */
struct restorer {
	VEC(struct restored_frame) frames; /* outermost first */
	/* How the callee was reached from the last of those, or else from the caller. */
	bool gap, indirect;

	/* Private. */
	struct function_place callee;
	bool callee_unlinked;
	bool has_sole_caller; /* the first node is known to have made the call itself */
	VEC(struct route_node) nodes;
	VEC(struct route_edge) edges;
	struct map node_ids;
};

/* callee_unlinked: the stack was walked by frame pointer while callee had no frame record. */
int restore_frames(struct restorer *r, struct calls *caller, uint64_t return_address,
		   struct function_place callee, bool callee_unlinked, struct diag *diag);
void restorer_free(struct restorer *r);

#endif
