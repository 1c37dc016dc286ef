/* container.h: the header, chunk table and checksums of a graph file. It knows no payload. */
#ifndef CSG_GRAPH_CONTAINER_H
#define CSG_GRAPH_CONTAINER_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "io/input.h"

struct container {
	struct cursor body; /* everything that the checksums cover; at least 8 bytes follow it */
	struct span table;
};

bool container_has_magic(struct span head);
/* Reads little more than the header promises, and so enough for container_open to judge. */
int container_read(struct input *in, struct span *image, struct diag *diag);
/* Checks the version and every checksum. name and image must outlive the container. */
int container_open(struct container *c, const char *name, struct span image, struct diag *diag);
bool container_has_chunk(const struct container *c, const char *id);
/* id is four letters. A missing chunk is an error. */
int container_chunk(const struct container *c, const char *id, struct cursor *out,
		    struct diag *diag);

struct container_writer {
	struct buffer *image; /* append each chunk's content here */
	uint32_t chunk_count, chunks_started;
	size_t chunk_start;
};

/* *image must be empty, and exactly chunk_count chunks must follow. */
void container_begin(struct container_writer *w, struct buffer *image, uint32_t chunk_count);
void container_start_chunk(struct container_writer *w, const char *id);
int container_finish(struct container_writer *w, struct diag *diag);

#endif
