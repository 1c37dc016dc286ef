/*
 * vetoes.h: the policy as it applies to Go, whose compiler inlines whatever is cheap. So the binary
 * shows what each copy costs, and the decisions are which of them to refuse.
 */
#ifndef CSG_ADVICE_GO_VETOES_H
#define CSG_ADVICE_GO_VETOES_H

#include "advice/policy.h"

/* The values are the letters of the table. */
enum rule {
	RULE_NONE = '-',	   /* nothing is known in this context, so a shorter one decides */
	RULE_ALLOW = 'a',	   /* the compiler decides */
	RULE_REFUSE = 'r',	   /* if the callee's cost reaches the threshold */
	RULE_RESULT_GUARDED = 'p', /* the same, unless a result holds a pointer */
	RULE_GUARDED = 'g',	   /* or a parameter is an interface or a function */
};

/* As policy_apply. Gives each path a reason, a rule, and a rule for its calls that are no path. */
int vetoes_decide(struct advice *advice, struct diag *diag);

#endif
