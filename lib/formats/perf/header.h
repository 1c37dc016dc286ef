/* header.h: what perf.data says about the recording, in its file form or as records in a pipe. */
#ifndef CSG_FORMATS_PERF_HEADER_H
#define CSG_FORMATS_PERF_HEADER_H

#include "formats/perf/session.h"
#include "io/input.h"

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_BIG_ENDIAN "2ELIFREP"
#define PERF_PIPE_END UINT64_MAX

/* Leaves the input at its first record. *end is where the records end, or PERF_PIPE_END. */
int perf_header_read(struct input *in, struct perf_session *session, uint64_t *end,
		     struct diag *diag);

/* Each takes one whole record of the pipe form. */
int perf_header_take_attr(struct perf_session *session, struct cursor record, struct diag *diag);
int perf_header_take_feature(struct perf_session *session, struct cursor record, struct diag *diag);
int perf_header_take_build_ids(struct perf_session *session, struct cursor records,
			       struct diag *diag);

#endif
