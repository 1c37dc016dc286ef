#include "events/event.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_attr(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	/* Some kernels want privilege for their part of a call chain even when it stays empty. */
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool is_refusal(int error)
{
	return error == EACCES || error == EPERM;
}

/* Narrowed to user code, these would open and then count nothing. */
static bool happens_in_kernel(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE &&
		(attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		 attr->config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

static int explain(const struct event *event, int error, struct diag *diag)
{
	if (is_refusal(error) || error == ENOSYS) {
		diag_set(diag,
			 "%s: perf_event_open is denied (%s); it needs kernel.perf_event_paranoid "
			 "at %d or less, or CAP_PERFMON, and a sandbox that allows the call",
			 event->name, strerror(error), event->attr.exclude_kernel ? 2 : 1);
		return EVENT_DENIED;
	}
	if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == EINVAL) {
		diag_set(diag,
			 "%s: this machine cannot %s that event; `csgrecord --list` shows those "
			 "that work here",
			 event->name, event->attr.sample_period ? "sample" : "count");
		return EVENT_ABSENT;
	}
	diag_set(diag, "%s: cannot open the event: %s", event->name, strerror(error));
	return EVENT_FAILED;
}

int event_open(struct event *event, pid_t pid, int cpu, struct diag *diag)
{
	struct event tried = *event;
	int fd = open_attr(&tried.attr, pid, cpu);

	if (fd < 0 && is_refusal(errno) && !tried.has_levels && !tried.attr.exclude_kernel &&
	    !happens_in_kernel(&tried.attr)) {
		tried.attr.exclude_kernel = tried.attr.exclude_hv = 1;
		tried.is_narrowed = true;
		fd = open_attr(&tried.attr, pid, cpu);
	}
	if (fd >= 0) {
		*event = tried;
		return fd;
	}
	int error = errno, reason = explain(&tried, error, diag);

	errno = error;
	return reason;
}
