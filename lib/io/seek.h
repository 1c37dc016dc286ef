/* seek.h: random access to an input, for formats whose index comes last. */
#ifndef CSG_IO_SEEK_H
#define CSG_IO_SEEK_H

#include "io/input.h"

/*
 * Allows input_seek and gives the size of the content, none of which may have been consumed.
 * Unless it is a plain file, it is first copied to a temporary one in $TMPDIR.
 */
int input_make_seekable(struct input *in, uint64_t *size, struct diag *diag);
int input_seek(struct input *in, uint64_t offset, struct diag *diag);
/* When the file behind the input was last written, in nanoseconds since 1970; 0 for a pipe. */
int64_t input_modified_ns(const struct input *in);
/* The same for when it was made; also 0 if its file system does not say. */
int64_t input_created_ns(const struct input *in);

#endif
