/* running.h: what /proc says of processes that ran before the recording began. */
#ifndef CSG_CSGRECORD_RUNNING_H
#define CSG_CSGRECORD_RUNNING_H

#include <sys/types.h>

#include "formats/perf/session.h"

struct thread {
	pid_t pid, tid;
};

typedef VEC(struct thread) thread_vec;

/* Adds the threads of pid and then of its descendants, leaving out this process. */
int running_threads(pid_t pid, thread_vec *threads, struct diag *diag);
/* Tells the session the names and mappings that the kernel would have reported. */
int running_describe(const thread_vec *threads, struct perf_session *session, struct diag *diag);
/* The same for lines in the form of /proc/PID/maps. */
int running_describe_mappings(struct thread thread, struct span maps, struct perf_session *session,
			      struct diag *diag);

#endif
