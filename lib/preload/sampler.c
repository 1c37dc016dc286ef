/*
 * sampler.c: gives every thread of the program a timer on its own CPU time, and takes the samples.
 *
 * The kernel looks at such timers only on its tick. A wall-clock timer could fire more often, but
 * would make the program's sleeps and polls fail with EINTR.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/libc.h"
#include "preload/mappings.h"
#include "preload/signals.h"
#include "preload/walk.h"

enum {
	EVERY_TICK_NS = 10000,
	GUARD_SIZE = 64 << 10,
	/* Handlers of the program that ask for an alternate stack, and have none, get it too. */
	STACK_SIZE = 256 << 10,
	NO_TIMER = -1,
};

struct thread {
	char guard[GUARD_SIZE], stack[STACK_SIZE];
	int timer;
	uint64_t last_tick_ns; /* by the thread's CPU time; 0 before the first */
	uint64_t unsampled_ns;
	struct stack_window window;
	union {
		void *(*posix)(void *);
		thrd_start_t c11;
	} start;
	void *argument;
};

static struct channel *channel; /* NULL in a process that is not sampled */
static pthread_key_t thread_key;
static _Thread_local struct thread *self;

/*
 * Returns the CPU time that this tick stands for, or 0 if it is to be left out. The first counts as
 * a whole tick, which on average makes up for the time after the last, and for threads that no
 * tick meets.
 */
static uint64_t weigh_tick(struct thread *thread)
{
	uint64_t now_ns = channel_clock_ns(CLOCK_THREAD_CPUTIME_ID), period = channel->period_ns;
	uint64_t weight = thread->last_tick_ns ? now_ns - thread->last_tick_ns : channel->tick_ns;

	thread->last_tick_ns = now_ns;
	if (period <= channel->tick_ns)
		return weight;
	weight += thread->unsampled_ns;
	thread->unsampled_ns = weight % period;
	return weight - thread->unsampled_ns;
}

static void take_sample(struct thread *thread, const ucontext_t *context)
{
	uint64_t weight = weigh_tick(thread);

	if (weight == 0)
		return;
	struct message *message = channel_claim(channel, MESSAGE_SAMPLE);

	if (!message) {
		atomic_fetch_add(&channel->lost_samples, 1);
		return;
	}
	size_t count = walk_stack(context, &thread->window, message);

	message->size = (uint32_t)(count * sizeof *message->frames);
	message->weight_ns = weight;
	mappings_cover(channel, message->frames, count);
	channel_publish(channel, message);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	(void)number;
	if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &thread_key)
		signals_forward(info, context);
	else if (self)
		take_sample(self, context);
	errno = saved_errno;
}

/* By bare system calls, which are safe after a fork and need no librt. */
static void start_timer(struct thread *thread)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SAMPLE_SIGNAL,
				  .sigev_value.sival_ptr = &thread_key };
	struct itimerspec times = { .it_value.tv_nsec = 1, .it_interval.tv_nsec = EVERY_TICK_NS };
	uint64_t scrambled = channel_clock_ns(CLOCK_MONOTONIC) * UINT64_C(0x9e3779b97f4a7c15) >> 16;

	event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
	thread->last_tick_ns = 0;
	/* A random start gives a thread that is shorter than the period its fair chance. */
	thread->unsampled_ns = scrambled % channel->period_ns;
	thread->timer = NO_TIMER;
	if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) < 0 ||
	    syscall(SYS_timer_settime, thread->timer, 0, &times, NULL) < 0)
		atomic_fetch_add(&channel->unsampled_threads, 1);
}

/* Returns NULL if the thread has to go without samples. */
static struct thread *thread_new(void)
{
	if (!channel)
		return NULL;
	struct thread *thread = mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

	if (thread == MAP_FAILED) {
		atomic_fetch_add(&channel->unsampled_threads, 1);
		return NULL;
	}
	mprotect(thread->guard, sizeof thread->guard, PROT_NONE);
	return thread;
}

/* Were it inlined, its locals would stop the callers from making tail calls. */
__attribute__((noinline)) static void thread_begin(struct thread *thread)
{
	self = thread;
	pthread_setspecific(thread_key, thread);
	signals_start_thread((stack_t){ .ss_sp = thread->stack, .ss_size = sizeof thread->stack });
	start_timer(thread);
}

static void thread_end(void *state)
{
	struct thread *thread = state;

	self = NULL;
	syscall(SYS_timer_delete, thread->timer);
	if (signals_end_thread() == 0)
		munmap(thread, sizeof *thread);
}

static void after_fork(void)
{
	int saved_errno = errno;

	signals_after_fork();
	mappings_start();
	if (self)
		start_timer(self);
	errno = saved_errno;
}

static struct channel *attach(void)
{
	const char *text = getenv(CHANNEL_VARIABLE);
	int id = text ? (int)strtol(text, NULL, 10) : -1;
	struct shmid_ds segment;

	if (id < 0 || shmctl(id, IPC_STAT, &segment) < 0 || segment.shm_segsz < sizeof *channel)
		return NULL;
	struct channel *shared = shmat(id, NULL, 0);

	if ((intptr_t)shared == -1)
		return NULL;
	if (shared->magic == CHANNEL_MAGIC)
		return shared;
	shmdt(shared);
	return NULL;
}

static void start_process(void)
{
	struct channel *shared = attach();

	if (!shared || pthread_key_create(&thread_key, thread_end) != 0 ||
	    signals_start(on_signal) < 0 || pthread_atfork(NULL, NULL, after_fork) != 0)
		return;
	channel = shared;
	/* Now, since the program may later shut itself off from /proc. */
	mappings_start();
	mappings_cover(channel, NULL, 0);
	struct thread *thread = thread_new();

	if (thread)
		thread_begin(thread);
}

/* The constructors of other libraries may start threads before this one has run. */
__attribute__((constructor)) static void start_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	libc();
	pthread_once(&once, start_process);
	errno = saved_errno;
}

/* These two end in tail calls, and so stay out of the stacks. */
static void *run_posix_thread(void *state)
{
	thread_begin(state);
	return self->start.posix(self->argument);
}

static int run_c11_thread(void *state)
{
	thread_begin(state);
	return self->start.c11(self->argument);
}

/* The parameters below cannot have libc's names, which are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

REPLACES_LIBC int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
				 void *(*start)(void *), void *argument)
{
	start_once();
	struct thread *thread = thread_new();

	if (!thread)
		return libc()->pthread_create(id, attributes, start, argument);
	thread->start.posix = start;
	thread->argument = argument;
	int error = libc()->pthread_create(id, attributes, run_posix_thread, thread);

	if (error)
		munmap(thread, sizeof *thread);
	return error;
}

REPLACES_LIBC int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
	start_once();
	struct thread *thread = thread_new();

	if (!thread)
		return libc()->thrd_create(id, start, argument);
	thread->start.c11 = start;
	thread->argument = argument;
	int status = libc()->thrd_create(id, run_c11_thread, thread);

	if (status != thrd_success)
		munmap(thread, sizeof *thread);
	return status;
}

/* The next library may be loaded at the same address. */
REPLACES_LIBC int dlclose(void *library)
{
	int status = libc()->dlclose(library);

	mappings_invalidate();
	return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
