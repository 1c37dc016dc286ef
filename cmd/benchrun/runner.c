#include "benchrun/runner.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"

enum { BLOCK_SIZE = 1 << 16 };

static int pin(const struct runner *r, struct diag *diag)
{
	cpu_set_t got;

	if (sched_setaffinity(r->launcher.pid, sizeof got, &r->plan->cpus) < 0 ||
	    sched_getaffinity(r->launcher.pid, sizeof got, &got) < 0 ||
	    !CPU_EQUAL(&got, &r->plan->cpus))
		return diag_set(diag,
				"--cpu %s names a CPU that is absent or closed to this process",
				r->plan->cpu_list);
	return 0;
}

/* On the launcher, which never calls exec: so they count in its next child alone. */
static int open_counters(struct runner *r, struct diag *diag)
{
	for (size_t i = 0; i < r->events.len; i++) {
		int fd = counter_open(&r->events.at[i], r->launcher.pid, diag);

		if (fd < 0)
			return -1;
		r->counters.at[r->counters.len++] = fd;
	}
	return 0;
}

static int read_counters(const struct runner *r, uint64_t *counts, struct diag *diag)
{
	for (size_t i = 0; i < r->counters.len; i++) {
		struct counter_reading reading;

		if (counter_read(&r->events.at[i], r->counters.at[i], &reading, diag) < 0)
			return -1;
		counts[i] = (uint64_t)rint(counter_estimate(&reading));
	}
	return 0;
}

static void close_counters(struct runner *r)
{
	while (r->counters.len > 0)
		close(r->counters.at[--r->counters.len]);
}

static void warn_of_narrowed(const struct runner *r, struct diag *diag)
{
	for (size_t i = 0; i < r->events.len; i++)
		if (r->events.at[i].is_narrowed)
			diag_warn(
				diag,
				"%s is counted in user code only; lower kernel.perf_event_paranoid to 1 to count the kernel too",
				r->events.at[i].name);
}

int runner_open(struct runner *r, const struct plan *plan, struct diag *diag)
{
	*r = (struct runner){ .plan = plan };
	if (launcher_start(&r->launcher, diag) < 0 || !(r->outputs = outputs_open(plan, diag)))
		return -1;
	if (vec_resize(&r->events, plan->events.len, diag) < 0 ||
	    vec_reserve(&r->counters, plan->events.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < plan->events.len; i++)
		if (event_encode(&r->events.at[i], plan->events.at[i], diag) < 0)
			return -1;
	/* An event that the machine lacks is found before anything runs. */
	if (open_counters(r, diag) < 0)
		return -1;
	close_counters(r);
	warn_of_narrowed(r, diag);
	return plan->cpu_list ? pin(r, diag) : 0;
}

static void keep_errors(struct runner *r, struct span text)
{
	size_t added = MIN(text.len, sizeof r->errors);
	size_t kept = MIN(r->errors_len, sizeof r->errors - added);

	r->errors_cut |= kept + added < r->errors_len + text.len;
	memmove(r->errors, r->errors + r->errors_len - kept, kept);
	memcpy(r->errors + kept, text.ptr + text.len - added, added);
	r->errors_len = kept + added;
}

/* Takes only what is there now, since a job in the background may write for ever. */
static void drain(struct runner *r, int pipe_end)
{
	char block[BLOCK_SIZE];
	int waiting = 0;
	ssize_t got;

	ioctl(pipe_end, FIONREAD, &waiting);
	for (; waiting > 0 && (got = read(pipe_end, block, sizeof block)) > 0;
	     waiting -= (int)got) {
		struct span bytes = { block, (size_t)got };

		if (pipe_end == r->launcher.output)
			outputs_add_stdout(r->outputs, bytes);
		else
			keep_errors(r, bytes);
	}
}

static int run(struct runner *r, struct launch launch, struct outcome *outcome, struct diag *diag)
{
	/* The socket is polled first, so that all that came before the end is seen with it. */
	struct pollfd sources[] = { { .fd = r->launcher.socket, .events = POLLIN },
				    { .fd = r->launcher.output, .events = POLLIN },
				    { .fd = r->launcher.errors, .events = POLLIN } };

	r->errors_len = 0;
	r->errors_cut = false;
	launch.timeout_ns = r->plan->timeout_ns;
	if (launcher_send(&r->launcher, &launch, diag) < 0)
		return -1;
	while (!sources[0].revents) {
		if (poll(sources, COUNT_OF(sources), -1) < 0 && errno != EINTR)
			return diag_set(diag, "cannot wait for a command: %s", strerror(errno));
		for (size_t i = 1; i < COUNT_OF(sources); i++)
			if (sources[i].revents)
				drain(r, sources[i].fd);
	}
	return launcher_receive(&r->launcher, outcome, diag);
}

static int check(struct runner *r, const struct variant *variant, const struct command *command,
		 const struct outcome *outcome, struct diag *diag)
{
	char fate[128];

	if (outcome->start_error)
		snprintf(fate, sizeof fate, "cannot start: %s", strerror(outcome->start_error));
	else if (outcome->timed_out)
		snprintf(fate, sizeof fate, "ran past the --timeout");
	else if (WIFSIGNALED(outcome->status))
		snprintf(fate, sizeof fate, "was killed: %s", strsignal(WTERMSIG(outcome->status)));
	else if (outcome->status != 0)
		snprintf(fate, sizeof fate, "failed with status %d", WEXITSTATUS(outcome->status));
	else
		return 0;
	for (size_t i = 0; i < r->errors_len; i++)
		if (r->errors[i] == '\0')
			r->errors[i] = '?';
	struct span said = span_trim((struct span){ r->errors, r->errors_len });

	return diag_set(diag, "%.80s: %s'%.200s' %s%s%.*s", variant->shown,
			command == &variant->command ? "" : "--prepare ", command->text, fate,
			said.len == 0	? ""
			: r->errors_cut ? "; its stderr ends:\n"
					: "; its stderr:\n",
			(int)said.len, said.ptr);
}

static uint64_t microseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

int runner_measure(struct runner *r, const struct variant *variant, uint64_t *figures,
		   struct diag *diag)
{
	struct launch timed = { .command = &variant->command, .keep_output = r->plan->same_stdout };
	struct outcome outcome;

	for (size_t i = 0; i < variant->preparations.len; i++) {
		const struct command *command = &variant->preparations.at[i];

		if (run(r, (struct launch){ .command = command }, &outcome, diag) < 0 ||
		    check(r, variant, command, &outcome, diag) < 0)
			return -1;
	}
	if (outputs_begin(r->outputs, variant, diag) < 0 || open_counters(r, diag) < 0 ||
	    run(r, timed, &outcome, diag) < 0 ||
	    check(r, variant, timed.command, &outcome, diag) < 0 ||
	    read_counters(r, figures + FIGURES, diag) < 0)
		return -1;
	close_counters(r);
	figures[FIGURE_WALL_NS] = (uint64_t)outcome.wall_ns;
	figures[FIGURE_USER_US] = microseconds(outcome.usage.ru_utime);
	figures[FIGURE_SYSTEM_US] = microseconds(outcome.usage.ru_stime);
	figures[FIGURE_RSS] = (uint64_t)outcome.usage.ru_maxrss * 1024;
	figures[FIGURE_SWITCHES] = (uint64_t)(outcome.usage.ru_nvcsw + outcome.usage.ru_nivcsw);
	return outputs_compare(r->outputs, variant, diag);
}

void runner_close(struct runner *r, bool went_well)
{
	launcher_stop(&r->launcher, went_well);
	outputs_close(r->outputs);
	close_counters(r);
	vec_free(&r->counters);
	vec_free(&r->events);
}
