/* gzip.h: quick compression to gzip. */
#ifndef CSG_IO_GZIP_H
#define CSG_IO_GZIP_H

#include "base/buffer.h"

/*
 * Appends content as gzip members, which threads compress side by side. The bytes do not depend on
 * how many threads there are.
 */
int gzip_compress(struct span content, struct buffer *out, struct diag *diag);

#endif
