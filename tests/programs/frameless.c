/* Spends its time in leaves without a frame, whose callers were called through pointers. */
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))
#define LEAF(name, factor)                                                                         \
	static KEPT unsigned long name(unsigned long n)                                            \
	{                                                                                          \
		unsigned long x = n;                                                               \
                                                                                                   \
		while (n-- > 0)                                                                    \
			x = (x ^ x >> 13) * (factor);                                              \
		return x;                                                                          \
	}

static volatile unsigned long sink, rounds = 200000;
static char text[1 << 16];
static char *volatile text_start = text;

LEAF(of_main, 0x9e3779b97f4a7c15U)
LEAF(of_both, 0x9e3779b97f4a7c17U)
LEAF(of_handlers, 0x9e3779b97f4a7c19U)
LEAF(after_jump, 0x9e3779b97f4a7c1bU)
LEAF(pointed_at, 0x9e3779b97f4a7c1dU)

static KEPT unsigned long jumper(unsigned long n)
{
	sink++;
	return after_jump(n + 1);
}

static KEPT unsigned long direct(unsigned long n)
{
	return of_both(n) + 1;
}

static unsigned long (*volatile to_leaf)(unsigned long) = pointed_at;

static KEPT unsigned long busy_handler(unsigned long n)
{
	unsigned long sum = of_handlers(n);

	sum += jumper(n);
	return sum + to_leaf(n);
}

/* It never runs, so a stack that holds it is made up. */
static KEPT unsigned long idle_handler(unsigned long n)
{
	return of_handlers(n + 1) + pointed_at(n);
}

static unsigned long (*volatile handlers[])(unsigned long) = { busy_handler, idle_handler };

/* Much of its time is in its prologue and epilogue, under equal return addresses. */
static KEPT void descend(unsigned long depth) /* NOLINT(misc-no-recursion) */
{
	if (depth > 0)
		descend(depth - 1);
	sink = depth;
}

/* The argument is the number of rounds. */
int main(int argc, char **argv)
{
	memset(text, 'x', sizeof text - 1);
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 100; left > 0; left--) {
		sink += of_main(rounds);
		sink += of_both(rounds);
		sink += direct(rounds);
		sink += handlers[0](rounds);
		for (int j = 0; j < 400; j++)
			sink += strlen(text_start);
		for (unsigned long j = 0; j < rounds / 4; j++)
			descend(sink % 2 + 3);
	}
	return 0;
}
