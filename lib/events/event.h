/* event.h: what the kernel can count or sample, named as libpfm4 or perf names it. */
#ifndef CSG_EVENTS_EVENT_H
#define CSG_EVENTS_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/diag.h"

struct event {
	const char *name;	     /* borrowed */
	struct perf_event_attr attr; /* says what is counted; the caller adds how */
	bool has_levels;	     /* the name chose user or kernel, so that choice is kept */
	bool is_narrowed;	     /* event_open had to leave the kernel out */
};

/* Why event_open failed. */
enum {
	EVENT_FAILED = -1, /* no such process, out of descriptors, ... */
	EVENT_DENIED = -2, /* by perf_event_paranoid or a sandbox, or the kernel has no events */
	EVENT_ABSENT = -3, /* this machine lacks the event, or cannot use it that way */
};

/* Takes libpfm4's names and attributes, and perf's modifiers u, k, h and p. Not thread-safe. */
int event_encode(struct event *event, const char *name, struct diag *diag);
/*
 * Opens event->attr for a thread, on one CPU or on all (-1), narrowed to user code if only that is
 * allowed. Returns a descriptor that closes on exec, or one of the reasons above with *diag set
 * and errno kept.
 */
int event_open(struct event *event, pid_t pid, int cpu, struct diag *diag);

struct event_listing {
	const char *name; /* event_encode takes it */
	const char *description;
};

/*
 * Visits each event that this process can open here: to count, or with sample_hz above 0 to
 * sample. The listing is borrowed for the call. Returns how many there were, or -1.
 */
int event_list(uint64_t sample_hz, void (*visit)(const struct event_listing *, void *context),
	       void *context, struct diag *diag);

#endif
