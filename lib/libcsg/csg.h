/*
 * csg.h: ask a context graph how hot a call path is. libcsg(3) is the manual.
 *
 * Any number of threads may share a graph; each asks through a query of its own. A function that
 * fails returns NULL or -1, and fills *error unless that is NULL.
 */
#ifndef CSG_H
#define CSG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct csg_graph;
struct csg_query;

struct csg_error {
	char text[2048];
};

/* The strings are borrowed until csg_close. */
struct csg_column {
	const char *type, *unit;
	int64_t total; /* what a share is a share of */
	int is_default;
};

enum csg_place {
	CSG_ANY_LINE,
	CSG_LINE,  /* `line` is a line of the file */
	CSG_OFFSET /* `line` is counted from the function's first */
};

struct csg_frame {
	const char *name; /* or linkage name; taken as it is, with no quoting */
	const char *file; /* the end of the path of its file or module; NULL for any */
	enum csg_place place;
	int32_t line;
};

struct csg_answer {
	int64_t weight; /* of the samples that contain the path, in the column's unit */
	double share;
	int sampled; /* a sample with a value contains the path, though values may cancel */
};

/* A flag of a query: names must have their whole package or namespace. */
#define CSG_EXACT 1U

const char *csg_version(void);

/* The file must not be changed in place while it is open. */
struct csg_graph *csg_open(const char *path, struct csg_error *error);
/* The bytes are borrowed until csg_close. */
struct csg_graph *csg_open_memory(const void *bytes, size_t size, struct csg_error *error);
/* Free its queries first. Accepts NULL. */
void csg_close(struct csg_graph *graph);
/* NULL past the last one. */
const struct csg_column *csg_column_at(const struct csg_graph *graph, size_t index);

/* column is "TYPE", "TYPE/UNIT", or NULL for the default. */
struct csg_query *csg_query_new(const struct csg_graph *graph, const char *column, unsigned flags,
				struct csg_error *error);
/* Accepts NULL. */
void csg_query_free(struct csg_query *query);

/* Paths are caller first, as in "f:15 -> g:+3 -> h". A query stays usable after a bad one. */
int csg_query_path(struct csg_query *query, const char *path, struct csg_answer *answer,
		   struct csg_error *error);
int csg_query_frames(struct csg_query *query, const struct csg_frame *frames, size_t count,
		     struct csg_answer *answer, struct csg_error *error);

#ifdef __cplusplus
}
#endif

#endif
