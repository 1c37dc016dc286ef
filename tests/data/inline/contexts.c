/* Two callers share step, and each asks it for only one of its two operations. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define ROUND(x, k) ((x) = ((x) ^ (x) >> 13) * (k))

unsigned long other_file(unsigned long x);

static unsigned long scramble(unsigned long x)
{
	ROUND(x, 0x12345), ROUND(x, 0x23457), ROUND(x, 0x34569), ROUND(x, 0x4567b);
	ROUND(x, 0x5678d), ROUND(x, 0x6789f);
	return x + 1;
}

static unsigned long stir(unsigned long x)
{
	x += x << 7, x ^= x >> 9, x -= x << 11, x ^= x >> 17, x += x << 5, x ^= x >> 21;
	x += x << 15, x ^= x >> 3, x -= x << 19, x ^= x >> 27, x += x << 23, x ^= x >> 6;
	return ~x;
}

static unsigned long step(const volatile int *stirs, unsigned long x)
{
	if (*stirs)
		return stir(x);
	return scramble(x);
}

APART static unsigned long scrambler(const volatile int *stirs, unsigned long x, long times)
{
	while (times-- > 0)
		x = step(stirs, x);
	return x;
}

APART static unsigned long stirrer(const volatile int *stirs, unsigned long x, long times)
{
	while (times-- > 0)
		x = step(stirs, x);
	return x;
}

/* The other file has a namesake that never runs. */
APART static unsigned long twin(unsigned long x, long times)
{
	while (times-- > 0)
		ROUND(x, 0x13579);
	return x;
}

int main(int argc, char **argv)
{
	static volatile int no = 0, yes = 1;
	long times = strtol(argv[1], NULL, 10);
	unsigned long x = twin(stirrer(&yes, scrambler(&no, 1, times), times), times * 2);

	printf("%lu\n", argc > 2 ? other_file(x) : x);
	return 0;
}
