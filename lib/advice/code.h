/*
 * code.h: what a binary spends its bytes on, by function and source line.
 *
 * Compilers take advice by linkage name, so here all functions of one name are one function.
 */
#ifndef CSG_ADVICE_CODE_H
#define CSG_ADVICE_CODE_H

#include "base/map.h"
#include "base/strtab.h"
#include "symbol/binary.h"

#define INSTRUCTION_BYTES 4 /* of a typical one */
#define CALL_BYTES 24	    /* what a call takes, with its arguments and the spills around it */

/* The part of a DWARF discriminator that the compiler knows a line by when it takes advice. */
typedef uint32_t discriminator_decoder(uint32_t encoded);

/* For a compiler that knows none. */
discriminator_decoder code_no_discriminator;

/* A place in a function, in a form that survives edits elsewhere in the file. */
struct code_line {
	uint32_t function;
	uint32_t place; /* NO_ID for code that has no line */
	double bytes;	/* of the average copy, without what was inlined there */
	/* What to know it by after an edit has moved it. */
	uint64_t marks; /* a bit for each of its columns and inlined callees, modulo 64 */
	uint64_t shape; /* a hash of its discriminator and columns */
};

struct code_function {
	uint32_t first_line, end_line; /* its run of code.lines */
	double bytes;		       /* the sum of those */
	uint32_t unit;		       /* a compilation unit that holds its body */
	bool in_many_units;
	bool has_body;	/* of its own, and not only copies */
	uint64_t shape; /* a hash of the lines and columns that have code; an edit changes it */
};

/* A zeroed one is empty. */
struct code {
	struct strtab names; /* by function */
	VEC(struct code_function) functions;
	VEC(struct code_line) lines; /* by function, then place */
	u64_vec line_keys;
	u64_vec copies;	    /* pairs of a function and one that is inlined in it at any depth */
	struct map columns; /* a set */
	discriminator_decoder *decode;
};

/* A run of bytes with one inline chain and one line. */
struct code_range {
	const struct symbol *symbol;
	struct source_location location;
	uint64_t bytes;
};

typedef int code_visitor(void *context, const struct code_range *range, struct diag *diag);

/* Visits all the code that DWARF describes, by address. */
int code_walk(struct binary *binary, code_visitor *visit, void *context, struct diag *diag);
/* Covers each function that DWARF describes, even those that exist only inlined. */
int code_measure(struct code *code, struct binary *binary, discriminator_decoder *decode,
		 struct diag *diag);
/* Returns NO_ID if the function has no code there. */
uint32_t code_find_line(const struct code *code, uint32_t function, uint32_t first_line,
			uint32_t line, uint32_t discriminator);
bool code_has_column(const struct code *code, uint32_t line, uint32_t column);
/* Whether the compiler has the callee's body at hand while it compiles the caller. */
bool code_shares_unit(const struct code *code, uint32_t caller, uint32_t callee);
void code_free(struct code *code);

/* The line less the function's first line, modulo 2^16. */
static inline uint32_t place_offset(uint32_t place)
{
	return place >> 16;
}

static inline uint32_t place_discriminator(uint32_t place)
{
	return place & 0xffff;
}

#endif
