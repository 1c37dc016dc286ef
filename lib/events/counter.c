#include "events/counter.h"

#include <unistd.h>

int counter_open(struct event *event, pid_t pid, struct diag *diag)
{
	event->attr.disabled = event->attr.enable_on_exec = event->attr.inherit = 1;
	event->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return event_open(event, pid, -1, diag);
}

int counter_read(const struct event *event, int fd, struct counter_reading *out, struct diag *diag)
{
	ssize_t got = read(fd, out, sizeof *out);

	if (got < 0)
		return diag_errno(diag, event->name, "cannot read the counter");
	if (got != sizeof *out || out->running_ns == 0)
		return diag_set(diag, "%s: the event was never counted; ask for fewer at once",
				event->name);
	return 0;
}

double counter_estimate(const struct counter_reading *reading)
{
	if (reading->running_ns >= reading->enabled_ns)
		return (double)reading->count;
	return (double)reading->count * (double)reading->enabled_ns / (double)reading->running_ns;
}
