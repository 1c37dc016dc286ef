/* filter.h: expressions that choose measurements, such as `.name:Sort -.unit:(B/op OR B/s)`. */
#ifndef CSG_BENCH_FILTER_H
#define CSG_BENCH_FILTER_H

#include "bench/key.h"

struct filter {
	VEC(struct filter_step) steps; /* in postfix order */
	VEC(bool) stack;
	struct arena arena;
};

/* source must outlive the filter, which starts zeroed and needs freeing even after a failure. */
int filter_parse(struct filter *filter, struct span source, struct diag *diag);
/* Returns 1 to keep a measurement, 0 to drop it, or -1 with *diag set. */
int filter_match(struct filter *filter, const struct subject *subject, struct span unit,
		 struct span tidied_unit, struct diag *diag);
void filter_free(struct filter *filter);

#endif
