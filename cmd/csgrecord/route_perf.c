/* route_perf.c: samples from perf_event_open. Inherited events need a buffer for each CPU. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "events/event.h"
#include "ring.h"
#include "route.h"
#include "running.h"

/* The first is what kernel.perf_event_mlock_kb grants every user by default. */
enum { RING_BYTES = 512 << 10, STACK_RING_BYTES = 4 << 20 };
/* Kernels refuse what is newer than they are: build ids came in 5.12, lost counts in 6.0. */
enum features { FEATURES_NONE, FEATURES_BUILD_ID, FEATURES_LOST_COUNT };

struct sampler {
	struct event event;
	thread_vec threads;
	VEC(int) fds;
	size_t ended;		/* this many leading fds have no task left */
	VEC(struct ring) rings; /* by CPU */
	size_t cpus_without, threads_denied;
	struct perf_order order;
};

static uint64_t kernel_setting(const char *path, uint64_t otherwise)
{
	FILE *file = fopen(path, "re");
	char text[32];

	if (!file)
		return otherwise;
	if (fgets(text, sizeof text, file))
		otherwise = strtoull(text, NULL, 10);
	fclose(file);
	return otherwise;
}

static void ask_for_samples(struct perf_event_attr *attr, const struct request *request,
			    uint64_t hz, enum features features)
{
	uint64_t depth = kernel_setting("/proc/sys/kernel/perf_event_max_stack", 0);

	attr->freq = attr->inherit = 1;
	attr->sample_freq = hz;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			    PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = TOP_REGISTERS;
	attr->sample_stack_user = STACK_TOP_BYTES;
	attr->sample_max_stack = (uint16_t)MIN(depth, UINT16_MAX);
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->sample_id_all = 1;
	attr->disabled = attr->enable_on_exec = request->argv != NULL;
	attr->build_id = features >= FEATURES_BUILD_ID;
	attr->read_format = features >= FEATURES_LOST_COUNT ? READ_FORMAT_LOST : 0;
	if (request->stack_bytes) {
		attr->sample_regs_user = USER_REGISTERS;
		attr->sample_stack_user = request->stack_bytes;
		attr->exclude_callchain_user = 1;
	}
}

static void close_events(struct sampler *s)
{
	for (size_t cpu = 0; cpu < s->rings.len; cpu++)
		ring_unmap(&s->rings.at[cpu]);
	while (s->fds.len > 0)
		close(s->fds.at[--s->fds.len]);
	s->cpus_without = s->threads_denied = 0;
}

static int connect_event(struct run *run, int fd, struct ring *ring, struct diag *diag)
{
	const struct request *request = run->request;
	struct sampler *s = run->state;
	size_t pages =
		(request->stack_bytes ? STACK_RING_BYTES : RING_BYTES) / sysconf(_SC_PAGESIZE);

	if (vec_push(&s->fds, fd, diag) < 0) {
		close(fd);
		return -1;
	}
	if (ring->control)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0
			       ? diag_errno(diag, s->event.name, "cannot share a buffer")
			       : 0;
	if (ring_map(ring, fd, request->buffer_pages ? request->buffer_pages : pages, diag) < 0)
		return -1;
	return run_watch(run, fd, diag);
}

/* Returns 0, also for a thread that has ended, or a reason of event_open's. */
static int open_thread(struct run *run, pid_t tid, struct diag *diag)
{
	struct sampler *s = run->state;
	size_t before = s->fds.len;

	s->cpus_without = 0;
	for (size_t cpu = 0; cpu < s->rings.len; cpu++) {
		int fd = event_open(&s->event, tid, (int)cpu, diag);

		if (fd >= 0 && connect_event(run, fd, &s->rings.at[cpu], diag) < 0)
			return EVENT_FAILED;
		if (fd == EVENT_ABSENT)
			s->cpus_without += errno != ENODEV; /* which means offline */
		else if (fd < 0)
			return errno == ESRCH ? 0 : fd;
	}
	/* A default that only some kinds of core have would give a skewed profile. */
	return s->fds.len == before || (s->cpus_without && !run->request->event) ? EVENT_ABSENT : 0;
}

static int open_threads(struct run *run, struct diag *diag)
{
	struct sampler *s = run->state;

	for (size_t i = 0; i < s->threads.len; i++) {
		int rc = open_thread(run, s->threads.at[i].tid, diag);

		if (rc == EVENT_DENIED && s->threads.at[i].pid != s->threads.at[0].pid)
			s->threads_denied++;
		else if (rc < 0)
			return rc;
	}
	return s->fds.len ? 0 : diag_set(diag, "the process ended before it could be sampled");
}

static int open_event(struct run *run, const char *name, uint64_t hz, struct diag *diag)
{
	struct sampler *s = run->state;
	int rc = EVENT_ABSENT;

	for (int features = FEATURES_LOST_COUNT; rc == EVENT_ABSENT && features >= 0; features--) {
		close_events(s);
		if (event_encode(&s->event, name, diag) < 0)
			return EVENT_FAILED;
		ask_for_samples(&s->event.attr, run->request, hz, (enum features)features);
		rc = open_threads(run, diag);
	}
	return rc;
}

static int choose_event(struct run *run, struct diag *diag)
{
	const struct request *request = run->request;
	const struct sampler *s = run->state;
	uint64_t most_hz =
		kernel_setting("/proc/sys/kernel/perf_event_max_sample_rate", UINT64_MAX);
	uint64_t hz = MIN(request->hz, most_hz);
	int rc = open_event(run, request->event ? request->event : "cycles", hz, diag);
	bool falls_back = rc < 0 && !request->event;

	if (falls_back)
		rc = open_event(run, "cpu-clock", hz, diag);
	if (rc == EVENT_DENIED && !request->argv && kill(request->pid, 0) < 0)
		return diag_set(diag, "process %d belongs to another user; record it as that user",
				request->pid);
	if (rc < 0)
		return rc == EVENT_DENIED ? ROUTE_DENIED : -1;
	if (hz < request->hz)
		diag_warn(diag, "kernel.perf_event_max_sample_rate allows only %" PRIu64 " Hz", hz);
	if (s->cpus_without)
		diag_warn(diag, "%zu CPUs lack %s, and what runs on them is not sampled",
			  s->cpus_without, s->event.name);
	if (s->threads_denied)
		diag_warn(diag, "%zu threads of child processes are not ours to sample",
			  s->threads_denied);
	snprintf(run->sampled, sizeof run->sampled, "%s at %" PRIu64 " Hz%s%s", s->event.name, hz,
		 s->event.is_narrowed ? ", in user code only" : "",
		 falls_back ? " (cycles cannot be sampled here)" : "");
	return 0;
}

static int find_threads(struct run *run, struct diag *diag)
{
	struct sampler *s = run->state;

	if (!run->request->argv)
		return running_threads(run->request->pid, &s->threads, diag);
	if (run_hold(run, diag) < 0)
		return -1;
	return vec_push(&s->threads, ((struct thread){ run->child.pid, run->child.pid }), diag);
}

/* Each thread takes one for each CPU. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static int start(struct run *run, struct diag *diag)
{
	struct sampler *s = run->state = calloc(1, sizeof *s);
	size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_CONF);
	struct perf_events *events = &run->session.events;

	if (!s)
		return diag_no_memory(diag);
	s->order.session = &run->session;
	if (vec_resize(&s->rings, cpus, diag) < 0 || find_threads(run, diag) < 0)
		return -1;
	if (!run->request->argv)
		allow_many_descriptors();
	int rc = choose_event(run, diag);

	if (rc < 0)
		return rc;
	if (perf_events_add(events, BYTES_OF(s->event.attr), SPAN(""), diag) < 0)
		return -1;
	vec_last(&events->all).name = s->event.name;
	return run->request->argv ? 0 : running_describe(&s->threads, &run->session, diag);
}

static bool all_have_ended(struct sampler *s)
{
	for (; s->ended < s->fds.len; s->ended++) {
		struct pollfd event = { .fd = s->fds.at[s->ended] };

		if (poll(&event, 1, 0) <= 0)
			return false;
	}
	return true;
}

static int drain(struct run *run, struct diag *diag)
{
	struct sampler *s = run->state;

	for (size_t cpu = 0; cpu < s->rings.len; cpu++)
		if (s->rings.at[cpu].control && ring_drain(&s->rings.at[cpu], &s->order, diag) < 0)
			return -1;
	if (perf_order_end_round(&s->order, diag) < 0)
		return -1;
	return !run->request->argv && all_have_ended(s);
}

static int finish(struct run *run, struct diag *diag)
{
	struct sampler *s = run->state;
	struct perf_record total = { .type = PERF_RECORD_LOST_SAMPLES };
	bool was_throttled = false;

	for (size_t i = 0; i < s->fds.len; i++) {
		uint64_t count_and_lost[2];

		ioctl(s->fds.at[i], PERF_EVENT_IOC_DISABLE, 0);
		/* A buffer reports its losses with the next record, so never those at the end. */
		if (read(s->fds.at[i], count_and_lost, sizeof count_and_lost) ==
		    sizeof count_and_lost)
			total.lost += count_and_lost[1];
	}
	if (drain(run, diag) < 0 || perf_order_flush(&s->order, diag) < 0)
		return -1;
	for (size_t cpu = 0; cpu < s->rings.len; cpu++)
		was_throttled |= s->rings.at[cpu].was_throttled;
	if (was_throttled)
		diag_warn(diag, "the kernel paused sampling at times to limit its cost; lower -F");
	return perf_session_apply(&run->session, &total, diag);
}

static void free_sampler(struct run *run)
{
	struct sampler *s = run->state;

	if (!s)
		return;
	close_events(s);
	perf_order_free(&s->order);
	vec_free(&s->threads);
	vec_free(&s->fds);
	vec_free(&s->rings);
	free(s);
}

const struct route route_perf = { "perf", start, drain, finish, free_sampler };
