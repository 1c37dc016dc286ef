/* gzip.h: compresses pieces as gzip members, on other threads, while the next ones are made. */
#ifndef CSG_IO_GZIP_H
#define CSG_IO_GZIP_H

#include "base/buffer.h"
#include "base/threads.h"

/* Pieces of this size lose little to their ends, and stay in the cache. */
enum { GZIP_PIECE_SIZE = 512 << 10 };

struct gzip_member {
	struct helpers helper;
	struct libdeflate_compressor *compressor;
	struct buffer plain, packed;
};

/* Set out and zero the rest. It must not move. */
struct gzip_writer {
	struct buffer *out;

	/* Private. */
	struct gzip_member members[3];
	size_t next;
};

/* Takes the content of *piece, and leaves it empty. */
void gzip_add(struct gzip_writer *w, struct buffer *piece);
/* Completes *out, or marks it as failed, and frees the rest. */
void gzip_finish(struct gzip_writer *w);

#endif
