/* compiler.h: asking the user's compiler what it is and what it accepts. No shell takes part. */
#ifndef CSG_ADVICE_COMPILER_H
#define CSG_ADVICE_COMPILER_H

#include "base/arena.h"
#include "base/buffer.h"

struct compiler {
	const char *command; /* borrowed */

	/* Private. */
	VEC(const char *) words;
	struct buffer macros;
	struct arena arena;
};

/*
 * command is the path of a program, or words between blanks, as in "ccache clang -m32". Fails if
 * it cannot be started. Free the compiler even then.
 */
int compiler_open(struct compiler *cc, const char *command, struct diag *diag);
/* Whether its C preprocessor defines the macro as a number. */
bool compiler_macro(const struct compiler *cc, const char *name, uint64_t *value);
/* 1 if it compiles C with these flags, which end with NULL; 0 if it does not; or -1. */
int compiler_accepts(struct compiler *cc, const char *const *flags, struct diag *diag);
/*
 * Sets accepted[i] to whether it compiles C with `before` and flags[i]. One run answers for all,
 * unless it rejects some.
 */
int compiler_sift(struct compiler *cc, const char *before, const char *const *flags, size_t count,
		  bool *accepted, struct diag *diag);
/* 1 if it succeeds with these arguments, 0 if it fails, or -1. Appends its stdout to *said. */
int compiler_ask(struct compiler *cc, const char *const *arguments, struct buffer *said,
		 struct diag *diag);
void compiler_free(struct compiler *cc);

/* The same for any command, and for its stderr too if that is asked for. */
int command_run(const char *const *words, bool with_errors, struct buffer *said, struct diag *diag);

#endif
