/* clang_profile.h: advice in the text form of LLVM's sample profiles. */
#ifndef CSG_ADVICE_CLANG_PROFILE_H
#define CSG_ADVICE_CLANG_PROFILE_H

#include "advice/policy.h"
#include "base/buffer.h"

/* Clang must be told to take counts from this one up for hot. */
#define CLANG_HOT_COUNT 1000

/*
 * Neither the profile nor -force-attribute can quote a name. A function whose name they would
 * misread is left out of both, and so is compiled as usual.
 */
bool clang_can_name(struct span name);
int clang_profile_write(const struct advice *advice, struct buffer *out, struct diag *diag);

#endif
