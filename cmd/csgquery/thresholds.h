/* thresholds.h: shares and weights as options give them. */
#ifndef CSG_CSGQUERY_THRESHOLDS_H
#define CSG_CSGQUERY_THRESHOLDS_H

#include "graph/graph.h"

/* "2.5%" or "0.025" as a fraction. Anything else ends with a usage error. */
double threshold_share(const char *option, const char *text);
/* A number in the column's unit, or one with its own, such as "10ms" or "4KiB". */
int threshold_weight(const char *option, const char *text, const struct graph_column *column,
		     double *weight, struct diag *diag);

#endif
