/* plan.h: what the command line asks for. */
#ifndef CSG_BENCHRUN_PLAN_H
#define CSG_BENCHRUN_PLAN_H

#include <sched.h>

#include "base/vec.h"
#include "benchrun/command.h"

typedef VEC(const char *) text_vec;

struct variant {
	struct span label;
	const char *shown; /* the label as part of a benchmark's name */
	struct command command;
	VEC(struct command) preparations;
};

struct plan {
	const char *name;
	VEC(struct variant) variants; /* the first is the baseline */
	uint64_t rounds, warmups, seed;
	int64_t time_limit_ns, timeout_ns; /* 0 for none */
	double width, confidence;	   /* fractions; a width of 0 for none */
	bool width_of_cpu;
	bool same_stdout, quiet;
	text_vec same_files, events;
	const char *cpu_list; /* NULL if the commands are not pinned */
	cpu_set_t cpus;
	struct arena arena;
};

/* Exits on a usage error. The plan borrows argv. Free it after a failure too. */
int plan_parse(struct plan *plan, int argc, char **argv, struct diag *diag);
void plan_free(struct plan *plan);

#endif
