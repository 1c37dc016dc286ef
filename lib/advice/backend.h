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
	/* For the build that is to be recorded; they end with NULL. */
	const char *const *recording_flags;
	const struct demands *demands;
	/* Fills in the decisions, once the advice has its policy. */
	int (*decide)(struct advice *advice, struct diag *diag);
	/* Adds the flags and files that make the compiler follow the advice. */
	int (*write)(struct compiler *cc, const struct advice *advice, struct flagfile *out,
		     struct diag *diag);
};

extern const struct backend clang_backend, early_gcc_backend, gcc_backend, go_backend;

/* Returns NULL with *diag set for a compiler that has no back end. */
const struct backend *backend_find(struct compiler *cc, struct diag *diag);

#endif
