/* options.h: what benchstat's command line asks for. */
#ifndef CSG_BENCHSTAT_OPTIONS_H
#define CSG_BENCHSTAT_OPTIONS_H

#include "bench/grouping.h"
#include "gating.h"
#include "render.h"

struct options {
	char **inputs;
	size_t input_count;
	struct grouping_options grouping;
	struct analysis_options analysis;
	struct render_options view;
	struct gating gating;
	renderer *render; /* NULL for the lines of -size */
	bool pairs_lone_names;
	bool size;
	const char *sections;
	size_t symbols;
};

/* Free o->gating afterwards, even if this fails. */
int options_parse(struct options *o, int argc, char **argv, struct diag *diag);

#endif
