/* Spends its time where unwinding is hard. The argument names one of the jobs in main. */
#include <alloca.h>
#include <signal.h>
#include <string.h>

#define KEPT __attribute__((noinline))

static volatile unsigned long sink;
static volatile size_t size = 100;
static char text[] = "short";
static char *volatile name = text;

static KEPT void spin(void)
{
	for (int i = 0; i < 30000000; i++)
		sink++;
}

static KEPT void handler(int number)
{
	spin();
	sink += (unsigned long)number;
}

static KEPT void raiser(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	sink++;
}

static KEPT void importer(void)
{
	for (int i = 0; i < 300000; i++)
		sink += strlen(name);
}

/* GCC can describe this frame only with expressions. */
static KEPT void aligned(void)
{
	_Alignas(128) volatile char fixed[128];
	volatile char *varying = alloca(size);

	fixed[0] = varying[0] = 1;
	spin();
	sink += (unsigned long)(fixed[0] + varying[0]);
}

static KEPT void deep(int rounds)
{
	volatile char large[20000];

	/* The kernel stops copying at a page that was never touched. */
	for (size_t i = 0; i < sizeof large; i++)
		large[i] = 1;
	while (rounds-- > 0)
		spin();
	sink += (unsigned long)large[size];
}

int main(int argc, char **argv)
{
	const char *job = argc > 1 ? argv[1] : "";

	if (strcmp(job, "signal") == 0)
		raiser();
	if (strcmp(job, "plt") == 0)
		importer();
	if (strcmp(job, "aligned") == 0)
		aligned();
	if (strcmp(job, "deep") == 0)
		deep(1);
	if (strcmp(job, "deep-and-long") == 0)
		deep(10);
	return 0;
}
