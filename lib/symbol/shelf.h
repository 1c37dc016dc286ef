/* shelf.h: finds the binary of a recorded module, and keeps it open for later inputs. */
#ifndef CSG_SYMBOL_SHELF_H
#define CSG_SYMBOL_SHELF_H

#include "base/buffer.h"
#include "base/strtab.h"
#include "symbol/binary.h"

struct shelved_binary {
	struct binary *binary;
	const char *name; /* as the user gave it; NULL for one found by a module's path */
	bool is_used;
};

/* A zeroed one is empty. */
struct shelf {
	VEC(struct shelved_binary) binaries;

	/* Private. */
	struct strtab modules; /* those asked for: the build id, a NUL and the path */
	u32_vec answers;       /* by module: its place in binaries, or NO_ID */
	struct buffer key;
};

/* Opens a binary that the user names. Call it before shelf_find. path must outlive the shelf. */
int shelf_add(struct shelf *s, const char *path, struct diag *diag);
/*
 * A module with a build id gets a named binary that has it, or else the file at its path if that
 * has it. One without gets only a named binary of its base name. *out is borrowed until
 * shelf_free, and NULL if there is none.
 */
int shelf_find(struct shelf *s, const char *path, const char *build_id, struct binary **out,
	       struct diag *diag);
void shelf_free(struct shelf *s);

#endif
