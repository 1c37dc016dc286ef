/* child.h: a command that is forked and then held, so that its events can be opened first. */
#ifndef CSG_EVENTS_CHILD_H
#define CSG_EVENTS_CHILD_H

#include <sys/types.h>

#include "base/diag.h"

struct child_command {
	char *const *argv; /* its first word is looked up in PATH */
	char *const *envp; /* NULL for this process's own */
	/* May be NULL. Runs in the child before it is held; returns 0, or -1 with errno set. */
	int (*prepare)(void *context);
	void *context;
};

struct child {
	pid_t pid;
	const char *name; /* borrowed from argv */
	int gate;
};

/* Returns once the child is prepared and held. Follow it with child_release or child_cancel. */
int child_hold(struct child *child, const struct child_command *command, struct diag *diag);
/* Returns once the command runs; the caller waits for pid. On failure the child is gone. */
int child_release(struct child *child, struct diag *diag);
/* Ends a held child, whose command never runs. */
void child_cancel(struct child *child);

#endif
