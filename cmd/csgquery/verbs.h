/* verbs.h: the questions that csgquery answers. */
#ifndef CSG_CSGQUERY_VERBS_H
#define CSG_CSGQUERY_VERBS_H

#include "graph/graph.h"
#include "io/table.h"

enum top_order { TOP_BY_SELF, TOP_BY_TOTAL, TOP_BY_NAME };

struct request {
	const char *graph_path;
	struct graph graph;
	uint32_t column;
	char **args; /* those after the graph */
	size_t arg_count;
	enum table_format format;
	bool exact;
	uint64_t limit; /* of rows; 0 for all */
	enum top_order order;
	struct buffer out; /* for stdout; what a verb leaves here is written for it */
};

/* Each returns an exit status, or -1 with *diag set. */
int verb_path(struct request *r, struct diag *diag);
int verb_top(struct request *r, struct diag *diag);
int verb_info(struct request *r, struct diag *diag);

#endif
