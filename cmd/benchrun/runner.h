/* runner.h: one run of one variant: preparing, measuring and checking it. */
#ifndef CSG_BENCHRUN_RUNNER_H
#define CSG_BENCHRUN_RUNNER_H

#include "benchrun/launcher.h"
#include "benchrun/outputs.h"
#include "events/counter.h"

/* A run's figures are these, and then a count for each event of the plan. */
enum { FIGURE_WALL_NS, FIGURE_USER_US, FIGURE_SYSTEM_US, FIGURE_RSS, FIGURE_SWITCHES, FIGURES };

enum { ERRORS_KEPT = 1500 };

struct runner {
	const struct plan *plan;
	struct launcher launcher;
	struct outputs *outputs;
	VEC(struct event) events;
	VEC(int) counters;	  /* open during a run */
	char errors[ERRORS_KEPT]; /* the end of the last command's stderr */
	size_t errors_len;
	bool errors_cut;
};

/* Borrows the plan. Close it after a failure too. */
int runner_open(struct runner *runner, const struct plan *plan, struct diag *diag);
/* Returns 0, or 1 with *diag set if the output differs, or -1 with *diag set. */
int runner_measure(struct runner *runner, const struct variant *variant, uint64_t *figures,
		   struct diag *diag);
/* Unless all went well, it ends whatever the commands left running. */
void runner_close(struct runner *runner, bool went_well);

#endif
