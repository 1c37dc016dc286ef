/* copies.h: each inlined copy in a Go binary as a path, with its bytes and its samples. */
#ifndef CSG_ADVICE_GO_COPIES_H
#define CSG_ADVICE_GO_COPIES_H

#include "advice/policy.h"

/* A function without a body of its own is described by all its copies together. */
struct copy {
	uint32_t instances; /* as a line may call a function twice; 0 if there is no such copy */
	double bytes;	    /* of all instances, without what is inlined in them */
	/* With what is inlined: */
	double whole_bytes, whole_samples;
	uint32_t hazards;  /* calls that allocate, or that go through a pointer */
	bool takes_buffer; /* makes a call that allocates or not, as its arguments say */
	bool is_called;	   /* the binary makes a real call here */
	uint32_t seen_as;  /* the path that profiles show for it, or NO_ID for a wrapper */
};

struct copied_function {
	bool is_wrapper; /* made by the compiler, and left out of profiles */
	uint64_t origin; /* a hash of the file and line that its body starts at */
};

/* A zeroed one is empty. */
struct copies {
	VEC(struct copy) of_path;
	VEC(struct copied_function) functions;
};

/*
 * Fills advice->paths with the copies, the real calls, and the sampled calls in any of those. A
 * path has the samples of every stack that holds its last advice->policy.context calls, wherever it
 * starts.
 */
int copies_read(struct copies *copies, struct advice *advice, struct diag *diag);
void copies_free(struct copies *copies);

#endif
