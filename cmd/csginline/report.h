/* report.h: what csginline tells its user. */
#ifndef CSG_CSGINLINE_REPORT_H
#define CSG_CSGINLINE_REPORT_H

#include "advice/explain.h"
#include "io/table.h"

/* Says on stderr how far the samples can be trusted. */
void report_evidence(const struct advice *advice);
/* Prints the table. Returns STATUS_NO if it was checked and a decision was ignored, or -1. */
int report_decisions(const struct explanation *x, const struct evidence *e, bool checked,
		     enum table_format format, struct diag *diag);

#endif
