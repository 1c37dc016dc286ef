/* pattern.h: regular expressions, in Perl syntax. One pattern serves one thread at a time. */
#ifndef CSG_BASE_PATTERN_H
#define CSG_BASE_PATTERN_H

#include "base/diag.h"
#include "base/span.h"

enum pattern_scope { PATTERN_ANYWHERE, PATTERN_WHOLE };

struct pattern;

/* Returns NULL with *diag set on failure. */
struct pattern *pattern_compile(struct span source, enum pattern_scope scope, struct diag *diag);
/* Returns 1 on a match, 0 on none, or -1 with *diag set if matching takes too many steps. */
int pattern_match(struct pattern *pattern, struct span text, struct diag *diag);
/* Accepts NULL. */
void pattern_free(struct pattern *pattern);

#endif
