/* route_timer.c: samples by a preloaded library, and turns its messages into perf records. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "base/sort.h"
#include "events/event.h"
#include "preload.h"
#include "preload/channel.h"
#include "route.h"
#include "running.h"

enum { DEFAULT_SLOTS = 8192, LEAST_SLOTS = 16, SECOND_NS = 1000000000 };
/* Time without samples is worth a warning from this many periods, and this share of all. */
enum { NOTABLE_PERIODS = 25, NOTABLE_PERCENT = 20 };

struct arrival {
	uint64_t ticket; /* first, to be sorted by */
	size_t slot;
};

struct timer {
	struct channel *channel; /* the program can write to it, so sizes in it are not trusted */
	size_t slot_count;
	uint64_t period_ns, sampled_ns;
	bool has_heard;
	VEC(struct arrival) arrivals;
};

static int check_request(const struct request *request, struct diag *diag)
{
	const char *remedy =
		"or record where perf_event_open is allowed (kernel.perf_event_paranoid "
		"at most 2, and no seccomp rule against it)";
	struct event event;

	if (!request->argv)
		return diag_set(diag,
				"without perf_event_open, a running process cannot be sampled; "
				"start it under csgrecord, %s",
				remedy);
	if (request->stack_bytes)
		return diag_set(
			diag,
			"without perf_event_open, only frame pointers are walked; build with "
			"-fno-omit-frame-pointer and leave out --call-graph, %s",
			remedy);
	if (request->event && event_encode(&event, request->event, diag) < 0)
		return -1;
	if (request->event && (event.attr.type != PERF_TYPE_SOFTWARE ||
			       (event.attr.config != PERF_COUNT_SW_CPU_CLOCK &&
				event.attr.config != PERF_COUNT_SW_TASK_CLOCK)))
		return diag_set(diag,
				"without perf_event_open, only CPU time can be sampled, not %s; "
				"leave out -e, %s",
				request->event, remedy);
	return preload_check(request->argv[0], diag);
}

/* Returns the id of the segment, which goes away with its last user, or -1. */
static int open_channel(struct timer *timer, const struct request *request, struct diag *diag)
{
	struct timespec tick;

	timer->slot_count = request->buffer_pages ? request->buffer_pages : DEFAULT_SLOTS;
	timer->slot_count = MIN(MAX(timer->slot_count, LEAST_SLOTS), CHANNEL_MOST_SLOTS);
	size_t size = sizeof(struct channel) + timer->slot_count * sizeof(struct message);
	int id = shmget(IPC_PRIVATE, size, 0600);

	if (id < 0)
		return diag_errno(diag, request->output,
				  "cannot get shared memory for samples (try a smaller -m)");
	struct channel *channel = shmat(id, NULL, 0);

	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)channel == -1)
		return diag_errno(diag, request->output, "cannot map shared memory for samples");
	/* The coarse clock advances with the kernel's tick. */
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	channel->magic = CHANNEL_MAGIC;
	channel->slot_count = timer->slot_count;
	channel->tick_ns = (uint64_t)tick.tv_nsec;
	channel->period_ns = timer->period_ns = MAX(SECOND_NS / request->hz, channel->tick_ns);
	timer->channel = channel;
	return id;
}

static int add_event(struct run *run, uint64_t period_ns, struct diag *diag)
{
	struct perf_events *events = &run->session.events;
	struct perf_event event = {
		.name = "cpu-clock",
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_CPU_CLOCK,
			  .sample_period = period_ns,
			  .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
			  .sample_regs_user = TOP_REGISTERS,
			  .sample_max_stack = CHANNEL_FRAMES,
			  .exclude_kernel = 1 },
	};

	run->session.is_by_timer = true;
	snprintf(run->sampled, sizeof run->sampled, "cpu-clock at %.0f Hz%s, by timer signal",
		 (double)SECOND_NS / (double)period_ns,
		 period_ns > SECOND_NS / run->request->hz ? " (the kernel's tick)" : "");
	return vec_push(&events->all, event, diag);
}

static int timer_start(struct run *run, struct diag *diag)
{
	if (check_request(run->request, diag) < 0)
		return -1;
	struct timer *timer = run->state = calloc(1, sizeof *timer);

	if (!timer)
		return diag_no_memory(diag);
	int segment = open_channel(timer, run->request, diag);

	if (segment < 0 || preload_export(segment, diag) < 0 ||
	    add_event(run, timer->period_ns, diag) < 0)
		return -1;
	return run_hold(run, diag);
}

static int apply_message(struct run *run, const struct message *message, struct diag *diag)
{
	struct timer *timer = run->state;
	struct span body = { message->text, MIN(message->size, sizeof message->text) };
	struct perf_record record = {
		.type = PERF_RECORD_COMM,
		.misc = message->kind == MESSAGE_PROCESS ? PERF_RECORD_MISC_COMM_EXEC : 0,
		.pid = message->pid,
		.tid = message->tid,
		.time = message->time_ns,
		.command = { message->command, strnlen(message->command, CHANNEL_COMMAND) },
	};

	timer->has_heard = true;
	if (message->kind == MESSAGE_MAPPING)
		return running_describe_mappings(
			(struct thread){ (pid_t)record.pid, (pid_t)record.tid }, body,
			&run->session, diag);
	if (perf_session_apply(&run->session, &record, diag) < 0)
		return -1;
	if (message->kind != MESSAGE_SAMPLE)
		return 0;
	record.type = PERF_RECORD_SAMPLE;
	record.misc = PERF_RECORD_MISC_USER;
	memset(&record.sample, 0, sizeof record.sample);
	record.sample.ip = message->frames[0];
	record.sample.period = message->weight_ns;
	record.sample.chain = (struct span){ body.ptr, body.len - body.len % sizeof(uint64_t) };
	record.sample.user_abi = PERF_SAMPLE_REGS_ABI_64;
	record.sample.user_registers =
		(struct span){ (const char *)message->top.registers,
			       (size_t)__builtin_popcountll(TOP_REGISTERS) * sizeof(uint64_t) };
	record.sample.user_stack =
		(struct span){ (const char *)message->top.words, sizeof message->top.words };
	timer->sampled_ns += record.sample.period;
	return perf_session_apply(&run->session, &record, diag);
}

/* Messages sent during the search wait, since it may have passed the mappings that they need. */
static int timer_drain(struct run *run, struct diag *diag)
{
	struct timer *timer = run->state;
	struct channel *channel = timer->channel;
	uint64_t limit = atomic_load(&channel->next_ticket);

	timer->arrivals.len = 0;
	for (size_t slot = 0; slot < timer->slot_count; slot++) {
		if (atomic_load(&channel->states[slot]) != SLOT_READY)
			continue;
		struct arrival arrival = { channel->slots[slot].ticket, slot };

		if (arrival.ticket < limit && vec_push(&timer->arrivals, arrival, diag) < 0)
			return -1;
	}
	if (vec_sort_by_key(&timer->arrivals, diag) < 0)
		return -1;
	for (size_t i = 0; i < timer->arrivals.len; i++) {
		size_t slot = timer->arrivals.at[i].slot;
		struct message message = channel->slots[slot];

		atomic_store(&channel->states[slot], SLOT_FREE);
		if (apply_message(run, &message, diag) < 0)
			return -1;
	}
	return 0;
}

static void warn_of_unsampled_time(const struct run *run, uint64_t lost, struct diag *diag)
{
	const struct timer *timer = run->state;
	uint64_t threads = atomic_load(&timer->channel->unsampled_threads);
	struct rusage usage;

	if (threads)
		diag_warn(diag,
			  "%s: %" PRIu64 " threads got no timer; raise ulimit -i or ulimit -v",
			  run->session.name, threads);
	getrusage(RUSAGE_CHILDREN, &usage);
	double used = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
		      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
	double missing = used - (double)(timer->sampled_ns + lost * timer->period_ns);

	if (missing > (double)(NOTABLE_PERIODS * timer->period_ns) &&
	    missing * 100 > used * (double)NOTABLE_PERCENT)
		diag_warn(
			diag,
			"%s: %.0f%% of the CPU time has no samples; the timer misses the start of "
			"each process, static and setuid programs, those run with a cleared environment, and short bursts on a busy host; record the busy program itself, with cores to spare",
			run->session.name, missing * 100 / used);
}

static int timer_finish(struct run *run, struct diag *diag)
{
	struct timer *timer = run->state;
	struct perf_record lost = { .type = PERF_RECORD_LOST,
				    .lost = atomic_load(&timer->channel->lost_samples) };

	if (timer_drain(run, diag) < 0)
		return -1;
	if (!timer->has_heard)
		return diag_set(
			diag,
			"%s did not load the timer library, as happens to static, privileged "
			"and 32-bit programs; record a dynamically linked 64-bit build, or "
			"record where perf_event_open is allowed",
			run->request->argv[0]);
	warn_of_unsampled_time(run, lost.lost, diag);
	return perf_session_apply(&run->session, &lost, diag);
}

static void timer_close(struct run *run)
{
	struct timer *timer = run->state;

	if (!timer)
		return;
	if (timer->channel)
		shmdt(timer->channel);
	vec_free(&timer->arrivals);
	free(timer);
}

const struct route route_timer = { "timer", timer_start, timer_drain, timer_finish, timer_close };
