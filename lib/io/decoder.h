/* decoder.h: the encodings that an input unwraps. */
#ifndef CSG_IO_DECODER_H
#define CSG_IO_DECODER_H

#include "base/span.h"

struct decoder_step {
	struct span from; /* advanced past what was read */
	char *to;	  /* advanced past what was written */
	size_t room;
	bool at_boundary;  /* set if the encoded data may end here */
	const char *fault; /* static text, set if the data is damaged */
};

struct decoder {
	const char *name;
	/* Returns NULL when memory runs out. */
	void *(*start)(void);
	void (*step)(void *state, struct decoder_step *step);
	void (*finish)(void *state);
	/* Optional: a quicker way for data that is all in memory. NULL if it cannot; else free it.
	 */
	char *(*whole)(struct span encoded, size_t limit, size_t *size);
};

extern const struct decoder gzip_decoder, zstd_decoder, utf16_decoder;

#endif
