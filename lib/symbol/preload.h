/* preload.h: opens a binary and reads its DWARF on another thread, ahead of need. */
#ifndef CSG_SYMBOL_PRELOAD_H
#define CSG_SYMBOL_PRELOAD_H

#include "symbol/binary.h"

struct preload;

/* path is borrowed. May return NULL. */
struct preload *preload_start(const char *path, bool names_only);
/* Hints at an offset in the file that will be asked about. Accepts NULL. */
void preload_expect(struct preload *preload, uint64_t offset);
/*
 * Waits, frees the preload and hands over its binary. Accepts NULL. Returns NULL if there was
 * anything to report, which opening the file again will then do.
 */
struct binary *preload_finish(struct preload *preload);

#endif
