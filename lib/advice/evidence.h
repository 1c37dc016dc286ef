/* evidence.h: the samples of a graph, laid on the lines of one binary. Weights are in samples. */
#ifndef CSG_ADVICE_EVIDENCE_H
#define CSG_ADVICE_EVIDENCE_H

#include "advice/code.h"
#include "graph/graph.h"

/* What a graph must offer, and how users of a compiler get such a one. */
struct demands {
	int min_samples; /* in the binary; with fewer, most code that ran would look cold */
	/* Where a threshold asks for the plain rule; 0 if it does not. */
	int min_samples_with_threshold;
	double max_missed_share;
	double max_unmatched_share; /* beyond it the graph is patchy */
	const char *to_record, *to_build;
};

extern const struct demands native_demands;

/* The binary to advise on. */
struct subject {
	const char *path;
	const char *recorded; /* the earlier build that the graph is of, or NULL */
	struct demands demands;
};

enum age {
	AGE_CURRENT,  /* the graph is of this very build */
	AGE_COMPARED, /* of another, which was at hand */
	AGE_UNKNOWN,  /* of another, known only by its samples */
};

/* Whether a function is as it was when it was recorded. */
enum match {
	MATCH_SAME,
	MATCH_LIKELY,  /* its samples fit, if it has any, but it may have gained code */
	MATCH_EDITED,  /* its samples are moved to the lines that it still has */
	MATCH_CHANGED, /* or new; its samples are left out */
};

struct frame_evidence {
	uint32_t line; /* NO_ID for a frame outside the code */
	uint32_t flags;
};

struct line_evidence {
	double self;   /* in all contexts together */
	bool calls;    /* some stack goes on from here */
	bool in_doubt; /* after an edit, so that a lack of samples does not make it cold */
};

struct function_evidence {
	double self;
	double sampled_bytes; /* of the lines that have samples */
	double missed;	      /* for one without samples, how many it may deserve */
	bool ran;	      /* some stack holds it */
	enum match match;
};

/* A zeroed one is empty. It borrows the graph and the code. */
struct evidence {
	const struct graph *graph;
	const struct code *code;
	VEC(struct frame_evidence) frames;
	VEC(struct line_evidence) lines;
	VEC(struct function_evidence) functions;
	double samples; /* that end in the code */
	double samples_per_unit;
	int64_t grain;		 /* so many samples of the graph count as one */
	double recorded_samples; /* those, and the ones in code that has changed since */
	double missed;		 /* the sum over the functions */
	enum age age;
	bool is_pruned; /* then it is patchy too, and no function is known to be the same */
	bool is_patchy; /* so many samples matched no line that every line is in doubt */
};

/* Refuses a graph of another program, or one that says too little. */
int evidence_gather(struct evidence *e, const struct graph *graph, const struct code *code,
		    const struct subject *subject, const char *build_id, struct diag *diag);
void evidence_free(struct evidence *e);

/* The root of the graph counts as outside the code. */
static inline struct frame_evidence evidence_frame(const struct evidence *e, uint32_t node)
{
	return node ? e->frames.at[graph_node_frame(e->graph, node)]
		    : (struct frame_evidence){ .line = NO_ID };
}

static inline double evidence_self(const struct evidence *e, uint32_t node)
{
	return (double)graph_node_self(e->graph, e->graph->default_column, node) *
	       e->samples_per_unit;
}

static inline double evidence_total(const struct evidence *e, uint32_t node)
{
	return (double)graph_node_total(e->graph, e->graph->default_column, node) *
	       e->samples_per_unit;
}

#endif
