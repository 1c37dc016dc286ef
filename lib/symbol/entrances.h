/* entrances.h: the direct calls and jumps into each function of a binary, found on demand. */
#ifndef CSG_SYMBOL_ENTRANCES_H
#define CSG_SYMBOL_ENTRANCES_H

#include "base/map.h"
#include "symbol/binary.h"

/* A direct call or jump, or any mention of the function by unnamed code. */
struct entrance {
	uint64_t site;
	const struct symbol *from; /* NULL for unnamed code */
	uint32_t next;		   /* into the same function, or NO_ID */
	bool is_call;
};

/* For one binary. A zeroed one is ready. */
struct entrances {
	VEC(struct entrance) all; /* only grows */

	/* Private. */
	VEC(struct entrance_list) lists; /* by symbol */
	struct map decoded;		 /* the addresses of pieces of code */
	unsigned searches;
	bool is_whole;
};

/* Sets *first to where the function's entrances start in all, or NO_ID. They are in no order. */
int entrances_find(struct entrances *entrances, const struct binary *binary,
		   const struct symbol *function, uint32_t *first, struct diag *diag);
void entrances_free(struct entrances *entrances);

#endif
