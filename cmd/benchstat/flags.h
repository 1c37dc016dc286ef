/* flags.h: command lines in the syntax of Go's flag package. */
#ifndef CSG_BENCHSTAT_FLAGS_H
#define CSG_BENCHSTAT_FLAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/buffer.h"

/* Exactly one of the pointers is set. What it points to holds the default. */
struct flag {
	const char *name;
	const char *argument; /* its name in the usage; NULL for a switch */
	const char *help;
	const char **text;
	double *real;
	bool *on;
	struct buffer *list; /* gathers every use, each followed by a comma */
};

struct flag_set {
	const char *synopsis;
	const struct flag *flags;
	size_t count;
};

/* Returns the index of the first operand. Answers -help, -version and bad flags, and then exits. */
int flags_parse(const struct flag_set *set, int argc, char **argv);
void flags_usage(const struct flag_set *set, FILE *to);

#endif
