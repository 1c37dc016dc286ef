/* rename.h: symbols to the names that people know, one at a time or within text. */
#ifndef CSG_SYMBOL_RENAME_H
#define CSG_SYMBOL_RENAME_H

#include "symbol/backtrace.h"
#include "symbol/name_map.h"

/* The pointers are borrowed. Renamers in several threads may share options without binaries. */
struct rename_options {
	const struct name_map *map;
	struct backtrace_binaries *binaries; /* may be NULL */
	bool with_parameters, keep_clones;
};

/* How a name came about, from the weakest claim to the strongest. */
enum rename_result { RENAME_KEPT, RENAME_TIDIED, RENAME_BUCKET, RENAME_MAPPED };

/* Set the options and zero the rest. It serves one thread at a time. */
struct renamer {
	struct rename_options options;

	/* Private. */
	VEC(struct pattern *) patterns; /* by rule */
	struct rename_cache *cache;	/* of the words lately met in text */
	struct buffer remembered;
};

/* Unless noted, these append the name to *out and return a rename_result, or -1. */

int rename_symbol(struct renamer *r, struct span symbol, struct buffer *out, struct diag *diag);
/* A symbol with what profilers put around it, as in "libc`f+0x1c" or "f_[k]". */
int rename_frame(struct renamer *r, struct span frame, struct buffer *out, struct diag *diag);
/* A function of which both names may be known. linkage may be empty. */
int rename_function(struct renamer *r, struct span name, struct span linkage, struct buffer *out,
		    struct diag *diag);
/* Appends text, which must not end within a line, with its symbols replaced. Returns 0 or -1. */
int rename_text(struct renamer *r, struct span text, struct buffer *out, struct diag *diag);
void renamer_free(struct renamer *r);

#endif
