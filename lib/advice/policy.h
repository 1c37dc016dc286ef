/* policy.h: which calls to inline and which functions to compile for size, for any compiler. */
#ifndef CSG_ADVICE_POLICY_H
#define CSG_ADVICE_POLICY_H

#include "advice/paths.h"

/* The most calls in one inline path. */
#define POLICY_MAX_DEPTH 8
#define POLICY_MAX_THRESHOLD 100000

enum goal { GOAL_SIZE, GOAL_SPEED };

struct policy {
	enum goal goal;
	uint32_t threshold; /* a cold call is refused only if its callee has more bytes */
	uint32_t context;   /* the most calls in one inline path, up to POLICY_MAX_DEPTH */
	bool has_threshold; /* the user gave it */
	bool keeps_copies;  /* inline all that was inlined when recorded and has time under it */
};

enum heat {
	HEAT_HOT,  /* compile it as the user's flags say */
	HEAT_WARM, /* prefer size where that costs little time */
	HEAT_COLD, /* make it as small as possible */
};

/* It must not move. A zeroed one is empty. */
struct advice {
	struct policy policy;  /* set it before anything is decided */
	struct binary *binary; /* owned */
	struct code code;
	struct evidence evidence;
	struct call_paths paths; /* with their decisions */
	VEC(enum heat) heat;	 /* by function */
};

/*
 * Fills in the code and the evidence, from the graph, which must outlive the advice, and the binary
 * that was recorded. Free the advice even if this fails.
 */
int advice_study(struct advice *advice, const struct graph *graph, const struct subject *subject,
		 discriminator_decoder *decode, struct diag *diag);
struct policy policy_default(enum goal goal);
/* Fills in the rest, for a compiler that is told what to inline. */
int policy_apply(struct advice *advice, struct diag *diag);
/*
 * For a compiler that is told what not to inline: whether a copy that is entered at that rate is
 * worth its growth, as a share of the program.
 */
bool policy_keeps_copy(const struct advice *a, double rate, double growth);
/* Why a sampled call of a known function is, or is not, inlined. */
const char *policy_reason(const struct advice *a, const struct call_path *call);
void advice_free(struct advice *advice);

/* Whether it says which copies to refuse, and nothing about whole functions. */
static inline bool advice_vetoes(const struct advice *a)
{
	return a->heat.len == 0;
}

#endif
