/*
 * usage: known_shares ROUNDS [thread|crash]
 * Spends 60%, 30% and 10% of its time under three functions, and prints the shares that its own
 * CPU clock measured. Then it may crash; or a thread does the work in place of main.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { STEPS = 1000000 };

static volatile unsigned long result;

static APART void spin(long steps)
{
	unsigned long value = result;

	while (steps-- > 0)
		value = value * value + 3;
	result = value;
}

static APART void large(void)
{
	spin(6L * STEPS);
	result++;
}

static APART void medium(void)
{
	spin(3L * STEPS);
	result++;
}

static APART void small(void)
{
	spin(STEPS);
	result++;
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static APART void *work(void *rounds)
{
	double spent[3] = { 0 };

	for (long left = strtol(rounds, NULL, 10); left > 0; left--)
		for (int i = 0; i < 3; i++) {
			double before = cpu_seconds();

			if (i == 0)
				large();
			else if (i == 1)
				medium();
			else
				small();
			spent[i] += cpu_seconds() - before;
		}
	double percent = (spent[0] + spent[1] + spent[2]) / 100;

	printf("large %.2f\nmedium %.2f\nsmall %.2f\n", spent[0] / percent, spent[1] / percent,
	       spent[2] / percent);
	return NULL;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";
	pthread_t thread;

	if (argc < 2)
		return 2;
	if (strcmp(mode, "thread") == 0)
		return pthread_create(&thread, NULL, work, argv[1]) || pthread_join(thread, NULL);
	work(argv[1]);
	return strcmp(mode, "crash") == 0 ? raise(SIGSEGV) : 0;
}
