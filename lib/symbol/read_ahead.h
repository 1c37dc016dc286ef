/* read_ahead.h: opens a binary and reads its DWARF and calls on another thread, ahead of need. */
#ifndef CSG_SYMBOL_READ_AHEAD_H
#define CSG_SYMBOL_READ_AHEAD_H

#include "symbol/calls.h"

struct read_ahead;

/* path is borrowed. May return NULL. */
struct read_ahead *read_ahead_start(const char *path, bool names_only);
/* Hints at an offset in the file that will be asked about. Accepts NULL. */
void read_ahead_expect(struct read_ahead *ahead, uint64_t offset);
/*
 * Waits, frees it and hands over its calls with their binary, for calls_close. Accepts NULL. The
 * binary is NULL if there was anything to report, which opening the file again will then do.
 */
struct calls read_ahead_finish(struct read_ahead *ahead);

#endif
