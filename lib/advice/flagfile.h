/* flagfile.h: the output directory: a response file, and the data files that it names. */
#ifndef CSG_ADVICE_FLAGFILE_H
#define CSG_ADVICE_FLAGFILE_H

#include "io/output.h"

struct flagfile {
	char *directory; /* absolute; owned */
	struct buffer flags;
};

/* Makes the directory and its parents if need be. Free *file even if this fails. */
int flagfile_open(struct flagfile *file, const char *directory, struct diag *diag);
/* Adds the one argument that the parts make together, whatever bytes they hold. */
void flagfile_add(struct flagfile *file, const char *prefix, struct span text, const char *suffix);
/*
 * Saves content under a name that holds its hash, so that the flags change whenever it does, and
 * adds an argument of the prefix and that file's path.
 */
int flagfile_attach(struct flagfile *file, const char *prefix, struct span content,
		    enum output_kind kind, struct diag *diag);
/* Writes DIRECTORY/flags in one step, unless it is unchanged, and removes outdated attachments. */
int flagfile_save(struct flagfile *file, struct diag *diag);
void flagfile_free(struct flagfile *file);

#endif
