/* inputs.h: the operands, PATH or LABEL=PATH, read into a grouping. */
#ifndef CSG_BENCHSTAT_INPUTS_H
#define CSG_BENCHSTAT_INPUTS_H

#include "options.h"

/* No results at all is an error. For the gate, so is an input with none, or with some left out. */
int inputs_read(const struct options *o, struct grouping *grouping, struct diag *diag);

#endif
