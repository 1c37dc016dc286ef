/*
 * blocks.h: text that is parsed on several threads. Each thread reads a block of whole records,
 * scans it while the others read or feed, and feeds it when its turn comes. So the consumer sees
 * the input's order.
 */
#ifndef CSG_IO_BLOCKS_H
#define CSG_IO_BLOCKS_H

#include "io/input.h"

enum {
	BLOCKS_MAX_THREADS = 4, /* more would only wait to read or to feed */
	BLOCK_PADDING = 64,	/* the zero bytes that follow a block */
};

/* The first member of a reader's own struct. `worker` is below BLOCKS_MAX_THREADS. */
struct block_job {
	const char *record;	      /* for messages, such as "a line" */
	unsigned threads;	      /* the most to use; 0 for one a core */
	bool salvage;		      /* a fault in reading is a warning, and ends the input */
	const uint64_t *lines_before; /* those fed so far, to place a fault that has no place */
	/* How many leading bytes of the text are whole records. */
	size_t (*whole)(const struct block_job *job, struct span text);
	/* The block ends with a newline, and lasts until it has been fed. */
	int (*scan)(struct block_job *job, size_t worker, struct span block, struct diag *diag);
	int (*feed)(struct block_job *job, size_t worker, struct diag *diag);
};

/* Reads the rest of the input. */
int blocks_read(struct input *in, struct block_job *job, struct diag *diag);

#endif
