/* Prints its stack as backtrace_symbols does, from a call that ends an inlined function. */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static void report(void)
{
	void *addresses[16];
	int count = backtrace(addresses, 16);
	char **names = backtrace_symbols(addresses, count);

	while (names && count-- > 0)
		printf("%s%s", names[count], count > 0 ? ";" : " 1\n");
	free(names);
}

__attribute__((always_inline)) static inline void sp_inner(void)
{
	report();
}

int main(void)
{
	sp_inner();
	return 0;
}
