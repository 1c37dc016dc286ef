/* write.h: a sink that turns the samples of one input into a pprof message. */
#ifndef CSG_FORMATS_PPROF_WRITE_H
#define CSG_FORMATS_PPROF_WRITE_H

#include "io/gzip.h"
#include "profile/sink.h"

/*
 * The profile's ids, plus one, become the message's. A sample's values are written in the order
 * given, which must be that of the recording's columns.
 */
struct pprof_writer {
	struct sink sink;
	struct buffer message;	  /* whole, and not compressed, once the input has ended */
	struct gzip_writer *gzip; /* if set, the message goes here, piece by piece */

	/* Private. */
	struct strtab locations; /* each a called frame and those inlined into it */
	VEC(struct pprof_frame) frames;
	VEC(struct pprof_level) levels; /* by frame of the last sample, root first */
	VEC(char) ids;			/* ends with those of its locations, encoded */
	struct buffer record, part;
};

/* The profile must outlive the writer. */
void pprof_writer_init(struct pprof_writer *w, struct profile *profile);
void pprof_writer_free(struct pprof_writer *w);

#endif
