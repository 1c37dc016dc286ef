/* counter.h: counts an event over a command, with all its threads and children. */
#ifndef CSG_EVENTS_COUNTER_H
#define CSG_EVENTS_COUNTER_H

#include "events/event.h"

/* As the kernel gives it. The times differ when more events were wanted than the CPU can count. */
struct counter_reading {
	uint64_t count, enabled_ns, running_ns;
};

/* Counting starts at pid's next exec. Returns as event_open does; the caller closes it. */
int counter_open(struct event *event, pid_t pid, struct diag *diag);
/* Call it once the command has been waited for. Fails if the event never had its turn. */
int counter_read(const struct event *event, int fd, struct counter_reading *out, struct diag *diag);
/* The count, scaled up to the whole time. */
double counter_estimate(const struct counter_reading *reading);

#endif
