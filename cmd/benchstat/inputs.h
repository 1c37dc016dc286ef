/* inputs.h: the operands, PATH or LABEL=PATH, read into a grouping. */
#ifndef CSG_BENCHSTAT_INPUTS_H
#define CSG_BENCHSTAT_INPUTS_H

#include "bench/grouping.h"

/* *skipped counts the lines and runs left out with a warning. No results at all is an error. */
int inputs_read(char *const *operands, size_t count, struct grouping *grouping, uint64_t *skipped,
		struct diag *diag);

#endif
