/*
 * table.h: the decisions as hook.go reads them.
 *
 * A line "threshold COST" comes first. Each row is a path's key in 16 hexadecimal digits, the rule
 * for its last call, and the rule for those calls in its callee that have no row; rows are sorted.
 * The key is the 64-bit FNV-1a hash of a text such as "p.f:3>p.g:1>q.h", whose numbers are the
 * line of a call less the first line of its function, modulo 2^16. A function whose own row is
 * missing is compiled as usual. Else the longest ending of a path that has a rule decides.
 */
#ifndef CSG_ADVICE_GO_TABLE_H
#define CSG_ADVICE_GO_TABLE_H

#include "advice/policy.h"
#include "base/buffer.h"

int go_table_write(const struct advice *advice, struct buffer *out, struct diag *diag);

#endif
