/*
 * scope_cost all|every COUNT: passes COUNT empty scopes, and logs all or one in a million.
 * scope_cost floor COUNT LINE_BYTES: makes only the calls that any writer needs for them.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "probe/csgprobe.h"

static int only_system_calls(long scopes, size_t line_bytes)
{
	static char block[64 << 10];
	int fd = open("floor.log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	size_t pending = 0;
	struct timespec now;
	struct rusage usage;

	for (long line = 0; fd >= 0 && line < 2 * scopes; line++) {
		clock_gettime(CLOCK_REALTIME, &now);
		getrusage(RUSAGE_THREAD, &usage);
		pending += line_bytes;
		if (pending >= sizeof(block)) {
			pending -= sizeof(block);
			if (write(fd, block, sizeof(block)) < 0)
				return 1;
		}
	}
	return fd < 0 || close(fd) < 0;
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	if (argc == 4 && strcmp(argv[1], "floor") == 0)
		return only_system_calls(count, strtoul(argv[3], NULL, 10));
	if (argc != 3)
		return 2;
	if (strcmp(argv[1], "every") == 0) {
		for (long i = 0; i < count; i++) {
			CSG_SCOPE_EVERY(1000000, "bench", "scope");
		}
	} else {
		for (long i = 0; i < count; i++) {
			CSG_SCOPE("bench", "scope");
		}
	}
	return CSG_PROBES_FINISH() != 0;
}
