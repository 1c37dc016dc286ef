/* exemptions.h: the Go code that is left to the compiler, whatever its samples say. */
#ifndef CSG_ADVICE_GO_EXEMPTIONS_H
#define CSG_ADVICE_GO_EXEMPTIONS_H

#include "advice/go/copies.h"

/* Gives a reason to each such path, and so to all below it. The others get none. */
int exemptions_find(struct advice *advice, const struct copies *copies, struct diag *diag);
bool go_is_closure(struct span name);

#endif
