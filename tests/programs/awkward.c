/*
 * Burns CPU time in ways that are hard on a sampler inside the process. The first argument picks
 * one. It exits with 1 if it notices the sampler. Built with -shared, it is its own plug-in.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), _exit(1)))

enum { SPELL_MS = 100 };

static volatile sig_atomic_t signals_seen;
static char **arguments;

static double clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double cpu_ms(void)
{
	return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

/* It seldom reads its CPU time: on a busy host that gets a thread preempted between ticks. */
APART static double burn(double ms)
{
	double start = cpu_ms();

	for (double left; (left = start + ms - cpu_ms()) > 0;)
		for (double end = clock_ms(CLOCK_MONOTONIC) + left;
		     clock_ms(CLOCK_MONOTONIC) < end;)
			for (volatile int i = 0; i < 50000; i++)
				;
	return cpu_ms() - start;
}

void plugin_work(void);
void plugin_work(void)
{
	burn(SPELL_MS);
}

APART static void *large_share(void *spent)
{
	*(double *)spent += burn(900);
	return NULL;
}

APART static int middle_share(void *spent)
{
	*(double *)spent += burn(450);
	return 0;
}

APART static void small_share(double *spent)
{
	*spent += burn(75);
}

/* Prints the true times, of threads that compete and sleep. */
static void shares(void)
{
	double large = 0, middle = 0, small = 0;
	pthread_t posix;
	thrd_t c11;

	CHECK(pthread_create(&posix, NULL, large_share, &large) == 0);
	CHECK(thrd_create(&c11, middle_share, &middle) == thrd_success);
	small_share(&small);
	CHECK(usleep(20000) == 0);
	small_share(&small);
	CHECK(pthread_join(posix, NULL) == 0 && thrd_join(c11, NULL) == thrd_success);
	printf("large_share %.0f\nmiddle_share %.0f\nsmall_share %.0f\n", large, middle, small);
}

APART static void spin_with_frame_pointer(uintptr_t value)
{
	long turns = 20000000;

#if defined(__x86_64__)
	__asm__ volatile("xchg %1, %%rbp\n1: dec %0\njnz 1b\nxchg %1, %%rbp"
			 : "+c"(turns), "+d"(value)::"cc");
#else
	__asm__ volatile("mov x9, x29\nmov x29, %1\n1: subs %0, %0, 1\nb.ne 1b\nmov x29, x9"
			 : "+r"(turns)
			 : "r"(value)
			 : "x9", "cc");
#endif
}

/* It runs below a page that cannot be read, so that bad pointers look like frames. */
static void *stray(void *forbidden)
{
	uintptr_t loop[2] = { (uintptr_t)loop, 42 }, edge = (uintptr_t)forbidden;
	uintptr_t values[] = { 0, 7, edge, edge - 8, (uintptr_t)loop, UINTPTR_MAX - 7 };

	while (cpu_ms() < 2 * SPELL_MS)
		for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
			errno = EDOM;
			spin_with_frame_pointer(values[i]);
			CHECK(*(volatile int *)&errno == EDOM);
		}
	return NULL;
}

static void garbage(void)
{
	const size_t size = 1 << 20;
	char *stack = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	CHECK(mprotect(stack, size, PROT_READ | PROT_WRITE) == 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, size);
	CHECK(pthread_create(&thread, &attributes, stray, stack + size) == 0);
	pthread_join(thread, NULL);
}

static void *use_up_stack(void *unused)
{
	pthread_attr_t attributes;
	void *bottom;
	size_t size;

	burn(1); /* binds what it calls */
	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &bottom, &size);
	volatile char *filler = alloca((size_t)((char *)&size - (char *)bottom) - 768);

	*filler = 0;
	burn(SPELL_MS);
	return unused;
}

static void burn_in_handler(int number)
{
	signals_seen = number;
	burn(20); /* NOLINT(bugprone-signal-handler) */
}

static void stacks(void)
{
	static char alternate[1 << 16];
	struct sigaction action = { .sa_handler = burn_in_handler, .sa_flags = SA_ONSTACK };
	stack_t found;
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, use_up_stack, NULL) == 0);
	pthread_join(thread, NULL);
	CHECK(sigaltstack(NULL, &found) == 0 && found.ss_flags == SS_DISABLE);
	sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = 2048 }, NULL);
	burn(20);
	CHECK(sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof alternate }, NULL) ==
	      0);
	CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
	CHECK(signals_seen == SIGUSR1);
	burn(20);
}

static void *allocate(void *unused)
{
	for (size_t size = 1; cpu_ms() < 0.5; size = size * 7 % 300007) {
		void *volatile block = malloc(size);

		free(block);
	}
	return unused;
}

static void churn(void)
{
	pthread_t threads[8];

	for (int round = 0; round < 80; round++) {
		for (int i = 0; i < 8; i++)
			CHECK(pthread_create(&threads[i], NULL, allocate, NULL) == 0);
		pthread_cancel(threads[0]);
		for (int i = 0; i < 8; i++)
			pthread_join(threads[i], NULL);
	}
}

static void count_signal(int number)
{
	(void)number;
	signals_seen++;
}

static void own_signals(void)
{
	signal(SIGURG, count_signal);
	burn(SPELL_MS);
	CHECK(signals_seen == 0 && raise(SIGURG) == 0 && signals_seen == 1);
	signal(SIGPROF, count_signal);
	setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 5000 }, { 0, 5000 } }, NULL);
	burn(SPELL_MS);
	CHECK(signals_seen > 3);
}

static void daemon_like(void)
{
	sigset_t all;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (int fd = 0; fd < 1024; fd++)
		close(fd);
	burn(SPELL_MS);
}

static void sleeper(void)
{
	for (int i = 0; i < 100; i++) {
		burn(1);
		CHECK(usleep(500) == 0);
	}
}

static void forked(void)
{
	int status;

	if (fork() == 0) {
		burn(SPELL_MS);
		_exit(0);
	}
	CHECK(wait(&status) > 0 && status == 0);
}

static void plugins(void)
{
	for (char **path = arguments; *path; path++) {
		void *library = dlopen(*path, RTLD_NOW);
		void (*work)(void);

		CHECK(library);
		*(void **)&work = dlsym(library, "plugin_work");
		work();
		dlclose(library);
	}
}

static void killed(void)
{
	burn(SPELL_MS);
	raise(SIGKILL);
}

static void interrupted(void)
{
	signal(SIGINT, SIG_DFL);
	burn(SPELL_MS);
	kill(getppid(), SIGINT);
	raise(SIGINT);
}

/* With its parent stopped, nothing empties the buffer. */
static void flood(void)
{
	kill(getppid(), SIGSTOP);
	burn(4 * SPELL_MS);
	kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "shares", shares },		{ "garbage", garbage },
		{ "stacks", stacks },		{ "churn", churn },
		{ "own_signals", own_signals }, { "daemon_like", daemon_like },
		{ "sleeper", sleeper },		{ "forked", forked },
		{ "plugins", plugins },		{ "killed", killed },
		{ "interrupted", interrupted }, { "flood", flood },
	};

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
		if (strcmp(argv[1], ways[i].name) == 0) {
			ways[i].run();
			return 0;
		}
	return 2;
}
