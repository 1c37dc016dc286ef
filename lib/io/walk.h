/* walk.h: the files under a directory, in order of their names. */
#ifndef CSG_IO_WALK_H
#define CSG_IO_WALK_H

#include "base/diag.h"

/* Borrowed for the call. */
struct walk_entry {
	const char *path;     /* starts with the root */
	const char *relative; /* to the root */
	bool is_link;	      /* a symbolic one, which is not followed; otherwise a regular file */
};

typedef int walk_visitor(void *context, const struct walk_entry *entry, struct diag *diag);

/* Stops at a directory that cannot be read, or when `visit` returns -1 with *diag set. */
int walk_directory(const char *root, walk_visitor *visit, void *context, struct diag *diag);

#endif
