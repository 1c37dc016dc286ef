/*
 * paths.h: the inline paths of the program as it would be built, and the samples of each.
 *
 * Path f, for each function f, is that function's own body. Every other path is a call that the
 * samples show in a body: in a function's own, or in a copy of one that is to be inlined. The
 * samples under an inlined call stay with its path; those under any other go to the callee's body.
 */
#ifndef CSG_ADVICE_PATHS_H
#define CSG_ADVICE_PATHS_H

#include "advice/evidence.h"
#include "base/map.h"

struct call_path {
	uint32_t parent; /* NO_ID for a function's own body; else it comes earlier */
	uint32_t site;	 /* the line of the call */
	/* NO_ID if it is not known what the line calls: code elsewhere, or across a gap. */
	uint32_t function;
	uint32_t first_child, next_sibling;
	bool inlined;		 /* the decision, which paths_weigh follows */
	bool was_inlined;	 /* in the recorded binary */
	char rule, rule_of_rest; /* for Go, as in go/vetoes.h */
	const char *reason;	 /* for the decision; NULL for that of policy_reason */
	double total;		 /* the samples whose stacks go through it */
	double self;		 /* those that end in its function */
};

/* A zeroed one is empty. */
struct call_paths {
	VEC(struct call_path) all;
	u32_vec of_node; /* by node of the graph: the call that leads to it, or NO_ID */

	/* Private. */
	size_t bodies;
	struct strtab calls;
	u32_vec body_of_node;
	struct map line_index;
	VEC(double) line_samples;
};

/* Adds the functions' own bodies, unless they are there. */
int paths_start(struct call_paths *paths, size_t functions, struct diag *diag);
/* Finds a call, or adds it. */
int paths_add_call(struct call_paths *paths, uint32_t parent, uint32_t site, uint32_t function,
		   uint32_t *id, struct diag *diag);
/* Returns NO_ID if there is none. */
uint32_t paths_find_call(const struct call_paths *paths, uint32_t parent, uint32_t site,
			 uint32_t function);
void paths_add_samples(struct call_path *path, const struct evidence *e, uint32_t node);
/* Shares the samples out anew by the decisions so far, and adds the calls that those uncover. */
int paths_weigh(struct call_paths *paths, const struct evidence *e, struct diag *diag);
/* Call it once, after the last paths_weigh, to prepare paths_line_samples. */
int paths_weigh_lines(struct call_paths *paths, const struct evidence *e, struct diag *diag);
/* The samples that end on a line of a body. */
double paths_line_samples(const struct call_paths *paths, uint32_t body, uint32_t line);
void paths_free(struct call_paths *paths);

#endif
