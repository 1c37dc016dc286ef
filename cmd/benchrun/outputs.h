/* outputs.h: checks that every run prints, and writes, what the first one did. */
#ifndef CSG_BENCHRUN_OUTPUTS_H
#define CSG_BENCHRUN_OUTPUTS_H

#include "benchrun/plan.h"

struct outputs;

/* Borrows the plan. Returns NULL with *diag set on failure. */
struct outputs *outputs_open(const struct plan *plan, struct diag *diag);
/* Call it just before a run. */
int outputs_begin(struct outputs *outputs, const struct variant *variant, struct diag *diag);
void outputs_add_stdout(struct outputs *outputs, struct span bytes);
/* Returns 0 if all is the same, 1 with *diag set if not, or -1 with *diag set. */
int outputs_compare(struct outputs *outputs, const struct variant *variant, struct diag *diag);
/* Accepts NULL. */
void outputs_close(struct outputs *outputs);

#endif
