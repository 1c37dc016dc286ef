/* Spends its time where frame pointers lose frames. Built with lost_frames_library.c. */
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

unsigned long library_entry(unsigned long n);

static volatile unsigned long sink, rounds = 200000;

static inline unsigned long mix(unsigned long x)
{
	return (x ^ x >> 13) * 0x9e3779b97f4a7c15U;
}

static inline unsigned long churn(unsigned long n)
{
	unsigned long x = n;

	for (unsigned long i = 0; i < n; i++)
		x = mix(x + i);
	return x;
}

static KEPT unsigned long leaf(unsigned long n)
{
	return churn(n);
}

static KEPT unsigned long mid(unsigned long n)
{
	sink++;
	return leaf(n + 1);
}

static KEPT unsigned long top(unsigned long n)
{
	return mid(n) + 1;
}

static KEPT unsigned long left(unsigned long n)
{
	sink += 2;
	return leaf(n + 2);
}

static KEPT unsigned long right(unsigned long n)
{
	sink += 3;
	return leaf(n + 3);
}

/* Nothing in a stack tells which way this went. */
static KEPT unsigned long either(unsigned long n)
{
	if (sink & 1)
		return left(n);
	return right(n);
}

static KEPT unsigned long chooser(unsigned long n)
{
	return either(n) + 1;
}

static KEPT unsigned long importer(unsigned long n)
{
	return library_entry(n) + 1;
}

/* With an argument, it runs that program in a child. */
int main(int argc, char **argv)
{
	if (argc > 1 && fork() == 0) {
		execv(argv[1], argv + 1);
		return 1;
	}
	for (int i = 0; i < 60; i++)
		sink += top(rounds) + chooser(rounds) + importer(rounds);
	wait(NULL);
	return 0;
}
