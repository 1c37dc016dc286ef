#include "run.h"

#include <math.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "graph/builder.h"
#include "io/output.h"

enum { DRAIN_EVERY_MS = 100, WAKEUPS = 64, SECOND_NS = 1000000000 };

static int64_t now_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (int64_t)time.tv_sec * SECOND_NS + time.tv_nsec;
}

static int prepare_command(void *context)
{
	const struct run *run = context;

	/* What the command prints would spoil a graph on stdout. */
	if (strcmp(run->request->output, "-") == 0 && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return -1;
	return sigprocmask(SIG_SETMASK, &run->mask_before, NULL);
}

int run_hold(struct run *run, struct diag *diag)
{
	struct child_command command = { run->request->argv, NULL, prepare_command, run };

	return child_hold(&run->child, &command, diag);
}

int run_watch(struct run *run, int fd, struct diag *diag)
{
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(run->epoll, EPOLL_CTL_ADD, fd, &wanted) < 0)
		return diag_errno(diag, run->session.name, "cannot wait for samples");
	return 0;
}

/* The signals stay blocked to the end, so that none of them costs the profile. */
static int catch_signals(struct run *run, struct diag *diag)
{
	struct sigaction hangup;
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGQUIT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	/* Were it ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &caught, &run->mask_before);
	if ((run->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
	    (run->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
		return diag_errno(diag, run->session.name, "cannot wait for signals");
	return run_watch(run, run->signals, diag);
}

static void close_route(struct run *run, const struct route *route)
{
	route->close(run);
	run->state = NULL;
}

static const struct route *start_route(struct run *run, const struct route *const *routes,
				       struct diag *diag)
{
	for (int rc = ROUTE_DENIED; rc == ROUTE_DENIED && *routes; routes++) {
		rc = (*routes)->start(run, diag);
		if (rc == 0 && run->request->argv)
			rc = child_release(&run->child, diag);
		if (rc == 0)
			return *routes;
		child_cancel(&run->child);
		close_route(run, *routes);
	}
	return NULL;
}

/*
 * Returns the signal that ends the recording, or 0. A command gets the first one, and may take its
 * time. Senders such as timeout(1) signal twice at once, so only a later one is impatience.
 */
static int take_signals(const struct run *run, int64_t *first_ns)
{
	struct signalfd_siginfo info;

	while (read(run->signals, &info, sizeof info) == sizeof info) {
		int number = (int)info.ssi_signo;
		bool is_from_keyboard = info.ssi_code == SI_KERNEL && number != SIGHUP;

		if (number == SIGCHLD)
			continue;
		if (!run->request->argv)
			return number;
		if (!is_from_keyboard)
			kill(run->child.pid, number);
		if (*first_ns == 0)
			*first_ns = now_ns(CLOCK_MONOTONIC);
		else if (now_ns(CLOCK_MONOTONIC) - *first_ns > SECOND_NS)
			return number;
	}
	return 0;
}

static int follow(struct run *run, const struct route *route, int *wait_status, struct diag *diag)
{
	const struct request *request = run->request;
	int64_t began_ns = now_ns(CLOCK_MONOTONIC), first_signal_ns = 0;

	for (int rc = 0;;) {
		struct epoll_event woken[WAKEUPS];
		double spent_ms = (double)(now_ns(CLOCK_MONOTONIC) - began_ns) / 1e6;
		double left_ms =
			request->seconds > 0 ? request->seconds * 1e3 - spent_ms : INFINITY;

		if (left_ms <= 0 || (rc != 0 && !request->argv))
			return MIN(rc, 0);
		epoll_wait(run->epoll, woken, WAKEUPS,
			   (int)ceil(MIN(left_ms, (double)DRAIN_EVERY_MS)));
		int ending = take_signals(run, &first_signal_ns);

		if (request->argv && waitpid(run->child.pid, wait_status, WNOHANG) != 0)
			return MIN(rc, 0);
		if (ending && request->argv) {
			cli_note("%s is still running, as process %d", request->argv[0],
				 run->child.pid);
			*wait_status = W_EXITCODE(0, ending);
		}
		if (ending)
			return MIN(rc, 0);
		/* After a fault of ours, the command still runs to its end. */
		if (rc >= 0)
			rc = route->drain(run, diag);
	}
}

static void report(const struct run *run)
{
	const struct perf_session *s = &run->session;
	double broken = s->samples ? 100.0 * (double)s->cut_short / (double)s->samples : 0;

	cli_note("%s: %" PRIu64 " samples of %s", run->request->output, s->samples, run->sampled);
	cli_note("%" PRIu64 " lost, %.1f%% of stacks broken%s", perf_session_lost(s), broken,
		 s->cut_short && !run->request->stack_bytes
			 ? " (code, libraries too, needs -fno-omit-frame-pointer)"
			 : "");
}

static int sample(struct run *run, const struct route *const *routes, int *wait_status,
		  struct diag *diag)
{
	struct images *images = &run->session.images;
	struct utsname system;

	/* Symbols are looked up at the end: reading them on the way would let the buffers fill. */
	run->session.may_batch = run->session.is_live = true;
	images->started_ns = now_ns(CLOCK_REALTIME_COARSE);
	if (uname(&system) == 0)
		snprintf(images->kernel.release, sizeof images->kernel.release, "%s",
			 system.release);
	const struct route *route = start_route(run, routes, diag);

	if (!route)
		return -1;
	if (!run->request->argv && !run->request->is_quiet && run->request->seconds == 0)
		cli_note("recording process %d; Ctrl-C ends it", run->request->pid);
	int rc = follow(run, route, wait_status, diag);

	run->session.is_live = false;
	if (rc == 0)
		rc = route->finish(run, diag);
	close_route(run, route);
	images->recorded_ns = now_ns(CLOCK_REALTIME);
	images->last_sample_time = run->session.last_time;
	return rc < 0 ? -1 : perf_session_end(&run->session, diag);
}

int run_record(const struct request *request, const struct route *const *routes, int *wait_status,
	       struct diag *diag)
{
	struct run run = { .request = request, .child.gate = -1, .epoll = -1, .signals = -1 };
	struct graph_builder builder;
	int rc = -1;

	*wait_status = 0;
	if (output_check(request->output, OUTPUT_BINARY, diag) < 0)
		return -1;
	if (graph_builder_init(&builder, diag) == 0 &&
	    perf_session_init(&run.session, request->output, &builder.sink, diag) == 0 &&
	    catch_signals(&run, diag) == 0 && sample(&run, routes, wait_status, diag) == 0)
		rc = graph_builder_save(&builder, request->output, diag);
	if (rc == 0 && !request->is_quiet)
		report(&run);
	if (run.epoll >= 0)
		close(run.epoll);
	if (run.signals >= 0)
		close(run.signals);
	perf_session_free(&run.session);
	graph_builder_free(&builder);
	return rc;
}
