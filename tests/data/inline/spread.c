/* One long function, and 300 brief ones, each of which a sample may or may not hit. */
#include <stdlib.h>
#include <time.h>

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n)                                                                              \
	TEN(F, n##0)                                                                               \
	TEN(F, n##1)                                                                               \
	TEN(F, n##2)                                                                               \
	TEN(F, n##3) TEN(F, n##4) TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
#define ALL(F) HUNDRED(F, 1) HUNDRED(F, 2) HUNDRED(F, 3)
#define DEFINE(n)                                                                                  \
	__attribute__((noinline)) static void spin##n(long turns)                                  \
	{                                                                                          \
		while (turns-- > 0)                                                                \
			sink = sink * 3 + (n);                                                     \
	}
#define CALL(n) spin##n(turns);

static volatile unsigned long sink;

DEFINE(0)
ALL(DEFINE)

int main(int argc, char **argv)
{
	long turns = 0;

	for (; clock() < 70000; turns += 1000000)
		spin0(1000000);
	/* The argument is the microseconds for each brief function. */
	turns = turns / clock() * strtol(argv[argc - 1], NULL, 10);
	ALL(CALL)
	return 0;
}
