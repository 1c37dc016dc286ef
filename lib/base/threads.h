/* threads.h: helper threads, which a job must be able to do without. */
#ifndef CSG_BASE_THREADS_H
#define CSG_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_HELPERS = 7 };

/* A zeroed one has none. */
struct helpers {
	pthread_t threads[MAX_HELPERS];
	size_t count;
};

/* How many CPUs this process may run on; at least 1. */
size_t usable_cpus(void);
/* Runs work(argument) on one more thread. False if there are MAX_HELPERS, or the system refuses. */
bool helpers_start(struct helpers *helpers, void *(*work)(void *), void *argument);
/* Waits for them all, and leaves none. */
void helpers_join(struct helpers *helpers);

/* Lets threads through one at a time, in the order of their numbers, from 0. */
struct turns {
	pthread_mutex_t lock;
	pthread_cond_t passed;
	uint64_t current;
};

#define TURNS_INITIALIZER { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 }

/* Returns once all earlier turns have been passed on. What they wrote is then visible. */
void turns_await(struct turns *turns, uint64_t turn);
void turns_pass(struct turns *turns);

#endif
