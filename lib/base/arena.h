/* arena.h: many allocations that are freed together. A zeroed arena is empty. */
#ifndef CSG_BASE_ARENA_H
#define CSG_BASE_ARENA_H

#include "base/diag.h"
#include "base/span.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;
	size_t size; /* bytes taken from the system */
};

/* These return memory that lives until arena_free, or NULL with *diag set. */

/* Uninitialised, and aligned to 8 bytes. */
void *arena_array(struct arena *arena, size_t count, size_t item_size, struct diag *diag);
void *arena_zeroed(struct arena *arena, size_t count, size_t item_size, struct diag *diag);
/* A copy with a NUL after it. */
char *arena_copy(struct arena *arena, struct span text, struct diag *diag);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#endif
