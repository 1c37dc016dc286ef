/* stacks.h: samples as plain data, for comparing a graph with a simple model. */
#ifndef CSG_TESTS_STACKS_H
#define CSG_TESTS_STACKS_H

#include "graph/builder.h"
#include "graph/query.h"

enum { STACKS_MAX_DEPTH = 12 };

struct plain_function {
	const char *name, *file;
	uint32_t first_line;
	const char *linkage; /* may be NULL */
};

struct plain_frame {
	const struct plain_function *function;
	uint32_t line, discriminator;
};

struct plain_sample {
	struct plain_frame frames[STACKS_MAX_DEPTH];
	size_t depth;
	int64_t value;
};

/* These fail the test on an error. */

/* Two of the functions share a name, and values may be zero or negative. */
void stacks_random(uint64_t *seed, struct plain_sample *samples, size_t count);
/*
 * Feeds one input. Each letter of `columns` names one, a capital the default; column a holds the
 * values, b their doubles, and so on.
 */
void stacks_feed(struct sink *sink, const struct plain_sample *samples, size_t count,
		 const char *columns, struct recording facts);
/* The graph of one input with such columns. The caller frees it. */
struct buffer stacks_image(const struct plain_sample *samples, size_t count, const char *columns);
int64_t stacks_weigh(const struct graph *g, const char *path);

#endif
