/* gate.h: decides whether an analysed report shows a regression. */
#ifndef CSG_BENCH_GATE_H
#define CSG_BENCH_GATE_H

#include "base/buffer.h"
#include "bench/report.h"

struct gate_rule {
	struct span unit; /* tidied; in the gate's arena */
	double percent;	  /* by how much it may get worse */
};

/* Zero it, and then set the first three. */
struct gate {
	double alpha;
	enum correction correction; /* over the comparisons in the units that have a rule */
	bool strict; /* each interval must lie within its threshold; needs ratio_intervals */
	VEC(struct gate_rule) rules;
	struct arena arena;
};

/* A later one outranks an earlier. */
enum gate_verdict { GATE_PASSED, GATE_UNDECIDED, GATE_FAILED };

/* The unit is a tidied one. */
int gate_add_rule(struct gate *gate, struct span unit, double percent, struct diag *diag);
/* Returns -1 with *diag set if a rule's unit is not in the report, or has no known direction. */
int gate_check_units(const struct gate *gate, const struct report *report, struct diag *diag);
/*
 * Returns the verdict, or -1 with *diag set. It appends a line to *findings for each reason not
 * to pass, each new benchmark, and each regression that only the correction excuses.
 */
int gate_judge(const struct gate *gate, const struct report *report, struct buffer *findings,
	       struct diag *diag);
void gate_free(struct gate *gate);

#endif
