/* verbs.h: the questions that csgquery answers. Each is one struct verb, listed in main.c. */
#ifndef CSG_CSGQUERY_VERBS_H
#define CSG_CSGQUERY_VERBS_H

#include "cli.h"
#include "graph/graph.h"
#include "io/table.h"

struct request {
	const char *graph_path;
	struct graph graph;	 /* open, unless the verb opens it itself */
	const char *column_name; /* as given, or NULL */
	uint32_t column;
	char **args; /* those after the graph */
	size_t arg_count;
	enum table_format format;
	bool exact;
	uint64_t limit;	   /* of rows; 0 for all */
	bool limit_given;  /* and not the verb's default */
	struct buffer out; /* for stdout; what a verb leaves here is written for it */
};

/* The options that main.c parses and describes for the verbs that take them. */
enum { TAKES_COLUMN = 1, TAKES_FORMAT = 2, TAKES_LIMIT = 4, TAKES_EXACT = 8 };

struct verb {
	const char *name;
	const char *operands; /* such as "GRAPH [PATH...]" */
	const char *summary;  /* at most 50 characters */
	/* Whole lines for VERB --help: what it does, a blank line, then its own options. */
	const char *help;
	unsigned shared;	      /* TAKES_... */
	uint64_t default_limit;	      /* of -n */
	size_t least_args, most_args; /* after the first graph; a second graph is one of them */
	bool opens_graph;	      /* itself, so the request has only the path */

	/* Its own options, if any: values are letters or start at OPTION_OWN; zeros end them. */
	const struct option *options;
	const char *letters; /* as for getopt, or NULL */
	/* Called for each of them before the graph is opened. May end with a usage error. */
	void (*set_option)(int option, const char *argument);

	/* Returns an exit status, or -1 with *diag set. */
	int (*run)(struct request *r, struct diag *diag);
};

#endif
