/*
 * launcher.h: a small process that starts and times the commands, and adopts their orphans.
 *
 * Linux counts what a process held before it called exec in its peak memory, so the parent of the
 * commands must stay small. And being apart, it can end them however benchrun itself ends.
 */
#ifndef CSG_BENCHRUN_LAUNCHER_H
#define CSG_BENCHRUN_LAUNCHER_H

#include <sys/resource.h>
#include <sys/types.h>

#include "benchrun/command.h"

struct launcher {
	pid_t pid;
	int socket;
	int output, errors; /* the commands' pipes, which do not block */
};

struct launch {
	const struct command *command; /* made before launcher_start, and unchanged since */
	int64_t timeout_ns;	       /* 0 for none */
	bool keep_output;	       /* stdout goes to the pipe, and not to /dev/null */
};

struct outcome {
	int start_error; /* an error number, or 0 */
	bool timed_out;
	int status; /* as from wait */
	int64_t wall_ns;
	struct rusage usage;
};

int64_t clock_ns(void);

/* At most once. From then on, a signal that ends this process ends the commands first. */
int launcher_start(struct launcher *launcher, struct diag *diag);
/* The socket becomes readable when the command has ended. */
int launcher_send(struct launcher *launcher, const struct launch *launch, struct diag *diag);
int launcher_receive(struct launcher *launcher, struct outcome *outcome, struct diag *diag);
/* Unless spared, all that the commands left running is ended. Accepts a zeroed launcher. */
void launcher_stop(struct launcher *launcher, bool spare);

#endif
