/* backend.h: the compilers that can take advice. A new one is a file and a row in backend.c. */
#ifndef CSG_ADVICE_BACKEND_H
#define CSG_ADVICE_BACKEND_H

#include "advice/compiler.h"
#include "advice/flagfile.h"
#include "advice/policy.h"

struct backend {
	const char *name; /* with the versions that it covers */
	bool (*recognises)(struct compiler *cc);
	discriminator_decoder *decode;
	bool keeps_copies; /* for the policy: it takes a copy that its profile lacks for cold */
	const char *recording_flags; /* for the build that is to be recorded, a line each */
	/* Optional: the usual parts of its command, up to a NULL, and the flags `write` tries. */
	const char *const *usual_names;
	void (*list_flags)(const struct policy *policy, struct flag_list *out);
	const struct demands *demands;
	/* Fills in the decisions, once the advice has its policy. */
	int (*decide)(struct advice *advice, struct diag *diag);
	/* Adds the flags and files that make the compiler follow the advice. */
	int (*write)(struct compiler *cc, const struct advice *advice, struct flagfile *out,
		     struct diag *diag);
};

extern const struct backend clang_backend, early_gcc_backend, gcc_backend, go_backend;

/*
 * Returns NULL with *diag set for a compiler that has no back end. to_write is the policy of the
 * advice that will be written, or NULL if none will.
 */
const struct backend *backend_find(struct compiler *cc, const struct policy *to_write,
				   struct diag *diag);

#endif
