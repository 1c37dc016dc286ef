/* explain.h: the decisions as rows for people, and whether a rebuilt binary follows them. */
#ifndef CSG_ADVICE_EXPLAIN_H
#define CSG_ADVICE_EXPLAIN_H

#include "advice/policy.h"

enum outcome {
	OUTCOME_UNKNOWN, /* not checked, or DWARF cannot tell */
	OUTCOME_HONOURED,
	OUTCOME_IGNORED,
};

struct decision {
	struct span path; /* as `csgquery path` reads it */
	const char *verdict, *reason;
	double samples, bytes;
	enum outcome outcome;
};

/* A zeroed one is empty. */
struct explanation {
	VEC(struct decision) decisions; /* the heaviest first */
	struct arena arena;
};

/* binary is the one that was studied. rebuilt, which may be NULL, was built with the advice. */
int explain_advice(struct explanation *out, const struct advice *advice, const char *binary,
		   const char *rebuilt, struct diag *diag);
void explanation_free(struct explanation *e);

#endif
