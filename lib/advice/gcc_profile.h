/* gcc_profile.h: advice in the binary form that GCC's -fauto-profile reads. */
#ifndef CSG_ADVICE_GCC_PROFILE_H
#define CSG_ADVICE_GCC_PROFILE_H

#include "advice/policy.h"
#include "base/buffer.h"

/* The numbers are those that the files carry. */
enum gcc_format {
	GCC_FORMAT_WORDS = 1, /* strings are measured in words */
	GCC_FORMAT_BYTES = 2,
	GCC_FORMAT_SUMMARY = 3, /* adds a summary, source files and time stamps */
};

int gcc_profile_write(const struct advice *advice, enum gcc_format format, struct buffer *out,
		      struct diag *diag);

#endif
