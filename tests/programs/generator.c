/* Runs a copy of one of its functions in fresh memory, and prints the path of its map. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CODE_SIZE = 256 };

static __attribute__((noinline)) void count(volatile unsigned long *counter)
{
	while (*counter < 50000000)
		++*counter;
}

/* Each argument is a line for its map, in which a leading @ stands for the address. */
int main(int argc, char **argv)
{
	void (*function)(volatile unsigned long *) = count;
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64], *original;
	unsigned long counter = 0;

	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	FILE *map = code == MAP_FAILED ? NULL : fopen(path, "w");

	if (!map)
		return 1;
	for (int i = 1; i < argc; i++)
		if (argv[i][0] == '@')
			fprintf(map, "%lx%s\n", (unsigned long)code, argv[i] + 1);
		else
			fprintf(map, "%s\n", argv[i]);
	memcpy((void *)&original, (void *)&function, sizeof original);
	memcpy(code, original, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	memcpy((void *)&function, (void *)&code, sizeof code);
	function(&counter);
	puts(path);
	return fclose(map) != 0;
}
