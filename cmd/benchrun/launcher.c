#include "benchrun/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/util.h"
#include "benchrun/orphans.h"

enum { BILLION = 1000000000, PIPE_SIZE = 1 << 20 };

static const int ending_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

/* What the launcher's own process knows. */
struct service {
	int socket, nothing, output, errors;
	sigset_t awaited, original;
	volatile int *start_error; /* shared, since emulators and sanitizers turn vfork into fork */
};

static struct launcher running; /* for the signal handler */

int64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * BILLION + now.tv_nsec;
}

/* Returns only on failure. */
static int execute(const struct command *command, const sigset_t *mask)
{
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (command->path)
		execve(command->path, (char *const *)command->words, environ);
	/* A script with no #! line is the shell's too. */
	if (!command->path || errno == ENOEXEC)
		execve(command->shell_words[0], (char *const *)command->shell_words, environ);
	return errno;
}

/* posix_spawn would add a stack mapping and a call for every signal to the time of each run. */
static pid_t start(const struct service *s, const struct command *command)
{
	/* Linux lets the child make system calls. */
	/* NOLINTBEGIN(*fork,bugprone-unsafe-functions,cert-msc*) */
	pid_t child = vfork();

	if (child == 0) {
		*s->start_error = execute(command, &s->original);
		_exit(127);
	}
	/* NOLINTEND(*fork,bugprone-unsafe-functions,cert-msc*) */
	if (child < 0)
		*s->start_error = errno;
	return child;
}

/* Returns false if told to end. */
static bool run(const struct service *s, const struct launch *launch, struct outcome *out)
{
	int64_t begin = clock_ns();
	pid_t child = start(s, launch->command), ended;

	while (child > 0) {
		int64_t left = MAX(begin + launch->timeout_ns - clock_ns(), 0);
		struct timespec patience = { left / BILLION, left % BILLION };
		int got = sigtimedwait(&s->awaited, NULL, launch->timeout_ns ? &patience : NULL);

		out->wall_ns = clock_ns() - begin;
		out->timed_out = got < 0 && errno == EAGAIN;
		if (out->timed_out || (got > 0 && got != SIGCHLD))
			return out->timed_out;
		while ((ended = wait4(-1, &out->status, WNOHANG, &out->usage)) > 0)
			if (ended == child)
				return true;
	}
	return true;
}

static _Noreturn void serve(struct service *s)
{
	struct launch launch;

	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGUSR1);
	dup2(s->nothing, STDIN_FILENO);
	dup2(s->errors, STDERR_FILENO);
	while (read(s->socket, &launch, sizeof launch) == sizeof launch) {
		struct outcome outcome = { 0 };

		if (!launch.command)
			_exit(0);
		dup2(launch.keep_output ? s->output : s->nothing, STDOUT_FILENO);
		*s->start_error = 0;
		if (!run(s, &launch, &outcome))
			break;
		outcome.start_error = *s->start_error;
		if (send(s->socket, &outcome, sizeof outcome, MSG_NOSIGNAL) < 0)
			break;
	}
	orphans_end();
	_exit(0);
}

static void end_commands(const struct launcher *launcher)
{
	kill(launcher->pid, SIGUSR1);
	shutdown(launcher->socket, SHUT_RDWR);
	waitpid(launcher->pid, NULL, 0);
}

static void end_by_signal(int signal_number)
{
	if (running.pid > 0)
		end_commands(&running);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

/* A signal that we were started to ignore, as by nohup, stays ignored. */
static void choose_signals(sigset_t *chosen)
{
	struct sigaction action;

	sigemptyset(chosen);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		if (sigaction(ending_signals[i], NULL, &action) == 0 &&
		    action.sa_handler != SIG_IGN)
			sigaddset(chosen, ending_signals[i]);
	sigaddset(chosen, SIGCHLD);
	sigaddset(chosen, SIGUSR1);
}

static void catch_signals(const sigset_t *chosen)
{
	struct sigaction action = { .sa_handler = end_by_signal, .sa_mask = *chosen };

	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		if (sigismember(chosen, ending_signals[i]))
			sigaction(ending_signals[i], &action, NULL);
}

static int open_pipe(int *reading, int *writing)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	*reading = ends[0];
	*writing = ends[1];
	fcntl(*reading, F_SETPIPE_SZ, PIPE_SIZE);
	return fcntl(*reading, F_SETFL, O_NONBLOCK);
}

/* Keeps clear of the standard descriptors, any of which our caller may have closed. */
static int open_nothing(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
	return open("/dev/null", O_RDWR | O_CLOEXEC);
}

int launcher_start(struct launcher *launcher, struct diag *diag)
{
	struct service s = { .nothing = open_nothing() };
	void *shared = mmap(NULL, sizeof *s.start_error, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];

	if (s.nothing < 0 || shared == MAP_FAILED || open_pipe(&launcher->output, &s.output) < 0 ||
	    open_pipe(&launcher->errors, &s.errors) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return diag_set(diag, "cannot start commands: %s", strerror(errno));
	launcher->socket = ends[0];
	s.socket = ends[1];
	s.start_error = shared;
	choose_signals(&s.awaited);
	sigprocmask(SIG_BLOCK, &s.awaited, &s.original);
	launcher->pid = fork();
	if (launcher->pid == 0) {
		close(launcher->socket);
		serve(&s);
	}
	if (launcher->pid < 0)
		return diag_set(diag, "cannot start commands: %s", strerror(errno));
	running = *launcher;
	catch_signals(&s.awaited);
	sigprocmask(SIG_SETMASK, &s.original, NULL);
	munmap(shared, sizeof *s.start_error);
	close(s.socket);
	close(s.nothing);
	close(s.output);
	close(s.errors);
	return 0;
}

int launcher_send(struct launcher *launcher, const struct launch *launch, struct diag *diag)
{
	if (send(launcher->socket, launch, sizeof *launch, MSG_NOSIGNAL) < 0)
		return diag_set(diag, "the process that starts the commands was killed");
	return 0;
}

int launcher_receive(struct launcher *launcher, struct outcome *outcome, struct diag *diag)
{
	if (read(launcher->socket, outcome, sizeof *outcome) != sizeof *outcome)
		return diag_set(diag, "the process that starts the commands was killed");
	return 0;
}

void launcher_stop(struct launcher *launcher, bool spare)
{
	struct diag ignored;

	if (launcher->pid <= 0)
		return;
	if (spare && launcher_send(launcher, &(struct launch){ 0 }, &ignored) == 0)
		waitpid(launcher->pid, NULL, 0);
	else
		end_commands(launcher);
	running.pid = launcher->pid = 0;
	close(launcher->socket);
	close(launcher->output);
	close(launcher->errors);
}
