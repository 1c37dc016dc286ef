/* Two callers share one indirect call, and each always gives it the same target. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define ROUND(x, k) ((x) = ((x) ^ (x) >> 13) * (k))

typedef unsigned long mixer(unsigned long x);

static unsigned long small(unsigned long x)
{
	ROUND(x, 0x12345), ROUND(x, 0x23457);
	return x + 1;
}

APART static unsigned long large(unsigned long x)
{
	ROUND(x, 0x34569), ROUND(x, 0x4567b), ROUND(x, 0x5678d), ROUND(x, 0x6789f);
	return ~x;
}

static unsigned long apply(mixer *const volatile *mix, unsigned long x)
{
	return (*mix)(x);
}

APART static unsigned long first(mixer *const volatile *mix, unsigned long x, long times)
{
	while (times-- > 0)
		x = apply(mix, x);
	return x;
}

APART static unsigned long second(mixer *const volatile *mix, unsigned long x, long times)
{
	while (times-- > 0)
		x = apply(mix, x);
	return x;
}

/* With a second argument, each caller gets the target that the recording never saw there. */
int main(int argc, char **argv)
{
	static mixer *volatile mixers[] = { small, large };
	long times = strtol(argv[1], NULL, 10);

	printf("%lu\n", second(&mixers[argc == 2], first(&mixers[argc > 2], 1, times), times));
	return 0;
}
