/* gating.h: the flags of the gate and the correction, and the exit status that they lead to. */
#ifndef CSG_BENCHSTAT_GATING_H
#define CSG_BENCHSTAT_GATING_H

#include "bench/gate.h"

/* As the flags leave it. A zeroed one lets everything pass. */
struct gating {
	struct buffer rules; /* every use of -fail-if, each followed by a comma */
	const char *correction;
	struct gate gate;
};

static inline bool gating_is_on(const struct gating *gating)
{
	return gating->rules.len > 0;
}

/* Checks the flags, and sets what they need of the analysis. */
int gating_prepare(struct gating *gating, struct analysis_options *analysis, struct diag *diag);
/* Prints the findings. Returns the exit status, or -1 with *diag set. */
int gating_status(const struct gating *gating, const struct report *report, struct diag *diag);
void gating_free(struct gating *gating);

#endif
