/* libc.h: the functions that this library stands in front of. */
#ifndef CSG_PRELOAD_LIBC_H
#define CSG_PRELOAD_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <threads.h>

/* Marks a function that takes the place of libc's. Nothing else is visible to the program. */
#define REPLACES_LIBC __attribute__((visibility("default")))

struct libc {
	int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
	int (*thrd_create)(thrd_t *, thrd_start_t, void *);
	int (*sigaction)(int, const struct sigaction *, struct sigaction *);
	sighandler_t (*signal)(int, sighandler_t);
	int (*sigprocmask)(int, const sigset_t *, sigset_t *);
	int (*pthread_sigmask)(int, const sigset_t *, sigset_t *);
	int (*sigaltstack)(const stack_t *, stack_t *);
	int (*dlclose)(void *);
};

/* Async-signal-safe after the first call, which is no later than this library's constructor. */
const struct libc *libc(void);

#endif
