/* logfile.h: the one log of the process. Its first failure is printed, and turns the probes off. */
#ifndef CSG_PROBE_LOGFILE_H
#define CSG_PROBE_LOGFILE_H

#include <stdbool.h>
#include <stddef.h>

/* Empties the file, unless another process is writing to it. */
bool logfile_open(const char *path);
/* Appends whole lines. Any thread may call it; after a failure it does nothing. */
void logfile_write(const char *lines, size_t len);
/* why may be NULL, for the usual text of error. */
void logfile_fail(int error, const char *why);
/* Collects the errors that a file system keeps until close. The lock stays until exit. */
void logfile_settle(void);
/* 0, or the errno value of the first failure. */
int logfile_error(void);
/* False without a log, and in a child process. */
bool logfile_is_ours(void);

#endif
