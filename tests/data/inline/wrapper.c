/* wrapper takes no time itself, but the loop that is inlined into it does. */
#include <stdlib.h>

#define ROUND(x) ((x) = ((x) ^ (x) >> 13) * 0x12345)

static unsigned long edited(unsigned long x, long times)
{
	ROUND(x);
	while (times-- > 0)
		ROUND(x);
	return x;
}

__attribute__((noinline)) static unsigned long wrapper(unsigned long x, long times)
{
	return edited(x, times / 2) + 1;
}

int main(int argc, char **argv)
{
	long times = strtol(argv[argc - 1], NULL, 10);
	unsigned long x = wrapper((unsigned long)argc, times);

	while (times-- > 0)
		ROUND(x);
	return x == 0;
}
