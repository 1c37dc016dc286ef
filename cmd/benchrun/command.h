/* command.h: turns a command line into what to execute, with a shell only if it needs one. */
#ifndef CSG_BENCHRUN_COMMAND_H
#define CSG_BENCHRUN_COMMAND_H

#include "base/arena.h"

/* All of it lives in the arena, or as long as the text and the shell's path. */
struct command {
	const char *text;
	const char *path; /* of the program of a plain command, or NULL */
	const char **words;
	const char *shell_words[4];
};

/* Sets *path to the program that PATH gives for the name, or to NULL. */
int command_find(const char *name, const char **path, struct arena *arena, struct diag *diag);
int command_parse(struct command *command, const char *text, const char *shell, struct arena *arena,
		  struct diag *diag);

#endif
