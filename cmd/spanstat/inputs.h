/* inputs.h: reading what the command line names. */
#ifndef CSG_SPANSTAT_INPUTS_H
#define CSG_SPANSTAT_INPUTS_H

#include "formats/formats.h"
#include "spans/summary.h"

/* path is a file, "-" for stdin, or a directory, which stands for the traces and logs under it. */
int inputs_read(struct summary *summary, const char *path, const struct read_options *options,
		struct diag *diag);

#endif
