/*
 * rates.h: how often code runs, estimated from the time spent in it.
 *
 * A long line takes more samples than a short one that runs as often, so a rate is a share of all
 * the binary's samples for each byte of code. It is proportional to a count of executions.
 */
#ifndef CSG_ADVICE_RATES_H
#define CSG_ADVICE_RATES_H

#include "advice/paths.h"

/* How often a path is entered. Above 0 whenever a stack goes through it. */
double rate_of_entry(const struct evidence *e, const struct call_path *path);
/* How often a line of a body runs, going by the samples that end in its function. */
double rate_of_line(const struct evidence *e, const struct call_paths *paths, uint32_t body,
		    uint32_t line);

#endif
