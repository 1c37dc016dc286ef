/* inlined.h: the calls that a compiler did inline, from DWARF, in terms of the studied code. */
#ifndef CSG_ADVICE_INLINED_H
#define CSG_ADVICE_INLINED_H

#include "advice/code.h"
#include "base/sort.h"

/* A zeroed one is empty. */
struct inlined {
	u64_vec calls; /* pairs of a line and a function that is inlined there; sorted */

	/* Private. */
	const struct code *code;
	struct map in_own_body, anywhere; /* sets of chains */
};

/* The binary, which messages call path, may be another build than the one that code describes. */
int inlined_read(struct inlined *out, const struct code *code, struct binary *binary,
		 const char *path, struct diag *diag);
/*
 * Whether the binary holds a chain that starts at function: in that function's own body or, if it
 * has none, in a copy of it.
 */
bool inlined_has(const struct inlined *in, uint32_t function, uint64_t chain);
void inlined_free(struct inlined *in);

/* A chain is a hash of a function and the calls that lead on from it. */
static inline uint64_t chain_start(uint32_t function)
{
	return hash_bytes(BYTES_OF(function));
}

static inline uint64_t chain_extend(uint64_t chain, uint32_t line, uint32_t callee)
{
	uint64_t parts[] = { chain, pair_of(line, callee) };

	return hash_bytes(BYTES_OF(parts));
}

#endif
