#include "benchrun/orphans.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/map.h"

enum { PAUSE_US = 10000, POLITE_PASSES = 100, ALL_PASSES = 500 };

/* 0 if the process is gone. */
static uint64_t parent_of(uint64_t pid)
{
	char path[64], line[512];
	struct span field, rest;
	uint64_t parent;

	snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", pid);
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		return 0;
	ssize_t len = read(fd, line, sizeof line);

	close(fd);
	/* "PID (NAME) STATE PARENT ..." */
	if (len <= 0 || !span_cut_last((struct span){ line, (size_t)len }, ')', &field, &rest))
		return 0;
	for (int i = 0; i < 3; i++)
		span_next(&rest, ' ', &field);
	return span_to_u64(field, &parent) ? parent : 0;
}

/* Only children, whose ids cannot be reused before we wait. Theirs become ours as they end. */
static void signal_children(bool polite, struct map *asked)
{
	DIR *processes = opendir("/proc");
	uint64_t self = (uint64_t)getpid(), pid;
	struct diag ignored;

	if (!processes)
		return;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		if (!span_to_u64(span_of(entry->d_name), &pid) || parent_of(pid) != self)
			continue;
		if (!polite)
			kill((pid_t)pid, SIGKILL);
		else if (map_get(asked, pid) == NO_ID && map_put(asked, pid, 0, &ignored) == 0)
			kill((pid_t)pid, SIGTERM);
	}
	closedir(processes);
}

void orphans_end(void)
{
	struct map asked = { 0 };

	for (int pass = 0; pass < ALL_PASSES; pass++) {
		pid_t ended;

		do
			ended = waitpid(-1, NULL, WNOHANG);
		while (ended > 0);
		if (ended < 0)
			break;
		signal_children(pass < POLITE_PASSES, &asked);
		usleep(PAUSE_US);
	}
	map_free(&asked);
}
