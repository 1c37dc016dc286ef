/* calls.h: where a binary's functions call and jump to, read from its instructions on demand. */
#ifndef CSG_SYMBOL_CALLS_H
#define CSG_SYMBOL_CALLS_H

#include "base/map.h"
#include "symbol/binary.h"
#include "symbol/entrances.h"
#include "symbol/instruction.h"

/* A call, or a jump that may be a tail call. */
struct call_site {
	struct instruction instruction;
	bool has_state;
	enum frame_state state;
};

/* By address, and borrowed until calls_free. A function's include those of its .cold part. */
struct call_sites {
	struct call_site *at;
	size_t len;
};

/* Set binary, which is borrowed, and zero the rest. */
struct calls {
	struct binary *binary;
	struct map by_function;
	VEC(struct call_sites) lists;
	VEC(struct call_site) scratch;
	VEC(bool) address_taken; /* by symbol; empty until first needed */
	struct entrances entrances;
	struct arena arena;
};

int calls_in(struct calls *calls, const struct symbol *function, struct call_sites *out,
	     struct diag *diag);
enum frame_state calls_frame_state(struct calls *calls, struct call_site *site);
/* Whether part is the piece that the compiler split off function as rarely run. */
bool calls_is_cold_part(const struct symbol *function, const struct symbol *part);
/* Whether the code of chooser, an ifunc, holds the address of function. */
bool calls_may_choose(const struct calls *calls, const struct symbol *chooser,
		      const struct symbol *function);
/* Returns 1 if any code or data may hold a pointer to function, else 0, or -1. */
int calls_address_taken(struct calls *calls, const struct symbol *function, struct diag *diag);
void calls_free(struct calls *calls);
/* For the owner of the binary: closes that too, and leaves *calls zeroed. */
void calls_close(struct calls *calls);

#endif
