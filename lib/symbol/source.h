/* source.h: where in the source an address lies. Strings are never NULL; "" and 0 are unknown. */
#ifndef CSG_SYMBOL_SOURCE_H
#define CSG_SYMBOL_SOURCE_H

#include <stddef.h>
#include <stdint.h>

struct source_function {
	const char *name;    /* readable, without the argument list */
	const char *linkage; /* the compiler's name: mangled, or the plain name in C */
	const char *file;
	uint32_t first_line;
};

struct source_frame {
	const struct source_function *function;
	/* For an outer frame, the position of the call that was inlined. */
	const char *file;
	uint32_t line, column;
	uint32_t discriminator; /* as DWARF holds it: Clang packs several numbers in it */
	uint32_t unit;	/* tells compilation units apart; 0 if DWARF does not know the function */
	uint32_t scope; /* tells apart the inlined copies in one function */
};

struct source_location {
	/* Outermost first; each later frame was inlined into the one before. */
	const struct source_frame *frames;
	size_t depth;
	/* The answer holds from the address asked about up to here, which is always further. */
	uint64_t end;
};

struct diag;
struct function;
struct profile;

/* Makes the profile's form of the function, and adds only its strings. */
int source_intern_strings(struct profile *profile, const struct source_function *source,
			  uint32_t module, struct function *out, struct diag *diag);
/* Sets *id to the profile's id for the function in that module. */
int source_add_function(struct profile *profile, const struct source_function *source,
			uint32_t module, uint32_t *id, struct diag *diag);

#endif
