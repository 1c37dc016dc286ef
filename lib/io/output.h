/* output.h: writing results, so that a failure is reported and a file is whole or untouched. */
#ifndef CSG_IO_OUTPUT_H
#define CSG_IO_OUTPUT_H

#include "base/buffer.h"

enum output_kind { OUTPUT_TEXT, OUTPUT_BINARY, OUTPUT_PROGRAM };

static inline bool output_is_stdout(const char *path)
{
	return !path || strcmp(path, "-") == 0;
}

/*
 * Writes content to path, or to stdout for NULL or "-". A regular file is replaced in one step,
 * and a name that ends in ".zst" gets it compressed. Binary content is refused by a terminal.
 */
int output_save(const char *path, struct span content, enum output_kind kind, struct diag *diag);
/* Finds out before long work whether output_save would be refused. It changes nothing. */
int output_check(const char *path, enum output_kind kind, struct diag *diag);

/* Makes the directory and its parents, where they are missing. */
int output_make_directory(const char *directory, struct diag *diag);

/* Writes *pending to stdout and empties it. Reports an earlier failure of the buffer too. */
int output_flush(struct buffer *pending, struct diag *diag);

/* The same, but only once enough is pending to be worth a system call. */
static inline int output_flush_some(struct buffer *pending, struct diag *diag)
{
	return pending->len < 64 << 10 ? 0 : output_flush(pending, diag);
}

#endif
