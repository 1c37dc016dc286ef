/* compiler.h: asking the user's compiler what it is and what it accepts. No shell takes part. */
#ifndef CSG_ADVICE_COMPILER_H
#define CSG_ADVICE_COMPILER_H

#include "base/buffer.h"
#include "base/strtab.h"

/* A compiler is slow to start, so it is asked for much at once, and for nothing twice. */
struct compiler {
	const char *command; /* borrowed */

	/* Private. */
	VEC(const char *) words;
	struct buffer macros;	     /* as `-dM` lists them */
	struct strtab accepted;	     /* single flags */
	struct strtab refused_lists; /* lines of flags that it does not take together */
	struct arena arena;
};

/* Flags that a compiler may not know. Zero it at first, and free `lines` in the end. */
struct flag_list {
	const char *before;  /* an argument that goes before each, or NULL */
	struct buffer lines; /* a flag on each */
};

/*
 * command is the path of a program, or words between blanks, as in "ccache clang -m32". Free the
 * compiler even if this fails.
 */
int compiler_open(struct compiler *cc, const char *command, struct diag *diag);
/* Learns its macros and, in the same run if it does, that it accepts these flags. */
int compiler_identify(struct compiler *cc, const struct flag_list *likely, struct diag *diag);
/* Whether its C preprocessor is known to define the macro as a number. */
bool compiler_macro(const struct compiler *cc, const char *name, uint64_t *value);
/* Learns which of the flags it accepts. Returns 1 if all, 0 if not, or -1. */
int compiler_sift(struct compiler *cc, const struct flag_list *flags, struct diag *diag);
/* Whether it is known to accept the flag. */
bool compiler_accepts(const struct compiler *cc, struct span flag);
/* 1 if it succeeds with these arguments, 0 if it fails, or -1. Appends its stdout to *said. */
int compiler_ask(struct compiler *cc, const char *const *arguments, struct buffer *said,
		 struct diag *diag);
void compiler_free(struct compiler *cc);

/* The same for any command, and for its stderr too if that is asked for. */
int command_run(const char *const *words, bool with_errors, struct buffer *said, struct diag *diag);

#endif
