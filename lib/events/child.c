#include "events/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The gate carries error numbers. A socket, unlike a pipe, can be written without SIGPIPE. */
static bool tell(int gate, int error)
{
	return TEMP_FAILURE_RETRY(send(gate, &error, sizeof error, MSG_NOSIGNAL)) == sizeof error;
}

static int hear(int gate, int if_closed)
{
	int error;

	return TEMP_FAILURE_RETRY(read(gate, &error, sizeof error)) == sizeof error ? error
										    : if_closed;
}

static _Noreturn void run_when_released(const struct child_command *command, int gate)
{
	if (command->prepare && command->prepare(command->context) < 0) {
		tell(gate, errno);
	} else if (tell(gate, 0) && hear(gate, EPIPE) == 0) {
		execvpe(command->argv[0], command->argv, command->envp ? command->envp : environ);
		tell(gate, errno);
	}
	_exit(127);
}

static int give_up(struct child *child, int error, struct diag *diag)
{
	child_cancel(child);
	errno = error;
	return diag_errno(diag, child->name, "cannot run the command");
}

int child_hold(struct child *child, const struct child_command *command, struct diag *diag)
{
	int ends[2];

	*child = (struct child){ .name = command->argv[0], .gate = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return give_up(child, errno, diag);
	child->gate = ends[0];
	child->pid = fork();
	if (child->pid == 0) {
		close(ends[0]);
		run_when_released(command, ends[1]);
	}
	int error = child->pid < 0 ? errno : 0;

	close(ends[1]);
	if (!error)
		error = hear(child->gate, ESRCH);
	return error ? give_up(child, error, diag) : 0;
}

int child_release(struct child *child, struct diag *diag)
{
	/* A successful exec closes the other end. */
	int error = tell(child->gate, 0) ? hear(child->gate, 0) : ESRCH;

	if (error)
		return give_up(child, error, diag);
	close(child->gate);
	child->gate = -1;
	return 0;
}

void child_cancel(struct child *child)
{
	if (child->gate >= 0)
		close(child->gate);
	if (child->pid > 0) {
		kill(child->pid, SIGKILL);
		(void)TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
	}
	child->gate = -1;
	child->pid = 0;
}
