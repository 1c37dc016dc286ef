/* threads.h: helper threads, which a job must be able to do without. */
#ifndef CSG_BASE_THREADS_H
#define CSG_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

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

#endif
