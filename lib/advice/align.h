/* align.h: finds the lines of a function again after an edit, as diff would without the source. */
#ifndef CSG_ADVICE_ALIGN_H
#define CSG_ADVICE_ALIGN_H

#include "advice/code.h"

/* A function in one build. */
struct version {
	const struct code *code;
	uint32_t function;
};

/* The run of code.lines that one source line has, one for each discriminator. */
struct line_run {
	uint32_t first, end;
};

/* A zeroed one is empty. */
struct alignment {
	VEC(struct line_run) new_run; /* by line of the old code; empty if it is gone */
	VEC(bool) is_intact; /* by line of the new code: the old has its source line as is */
};

int alignment_init(struct alignment *a, const struct code *old, const struct code *new,
		   struct diag *diag);
/* Returns 1, or 0 without a change if the two have too little in common, or -1. */
int alignment_add(struct alignment *a, struct version old, struct version new, struct diag *diag);
/* The line of the new code for a line and column of the old, or NO_ID. */
uint32_t alignment_find(const struct alignment *a, const struct code *new, uint32_t old_line,
			uint32_t discriminator, uint32_t column);
void alignment_free(struct alignment *a);

#endif
