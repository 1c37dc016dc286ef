#include "base/threads.h"

#include <sched.h>

size_t usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

bool helpers_start(struct helpers *helpers, void *(*work)(void *), void *argument)
{
	if (helpers->count == MAX_HELPERS ||
	    pthread_create(&helpers->threads[helpers->count], NULL, work, argument) != 0)
		return false;
	helpers->count++;
	return true;
}

void helpers_join(struct helpers *helpers)
{
	while (helpers->count > 0)
		pthread_join(helpers->threads[--helpers->count], NULL);
}

void turns_await(struct turns *turns, uint64_t turn)
{
	pthread_mutex_lock(&turns->lock);
	while (turns->current != turn)
		pthread_cond_wait(&turns->passed, &turns->lock);
	pthread_mutex_unlock(&turns->lock);
}

void turns_pass(struct turns *turns)
{
	pthread_mutex_lock(&turns->lock);
	turns->current++;
	pthread_cond_broadcast(&turns->passed);
	pthread_mutex_unlock(&turns->lock);
}
