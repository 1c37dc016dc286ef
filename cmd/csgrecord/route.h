/* route.h: a way to take samples. Each feeds the one session that perf.data also feeds. */
#ifndef CSG_CSGRECORD_ROUTE_H
#define CSG_CSGRECORD_ROUTE_H

#include "events/child.h"
#include "formats/perf/session.h"

#include <signal.h>

/* Sets of registers, by the kernel's numbers: for a whole unwinding, and for a stack's top. */
#ifdef __aarch64__
#define USER_REGISTERS 0x1ffffffffULL /* x0 to x30, sp and pc */
#define TOP_REGISTERS 0x1e0000000ULL  /* fp, lr, sp and pc */
#else
#define USER_REGISTERS 0xff01ffULL /* the general ones and ip */
#define TOP_REGISTERS 0x1c0ULL	   /* bp, sp and ip */
#endif

/* What the user asked for. */
struct request {
	const char *output;
	const char *event; /* NULL leaves the choice to the route */
	uint64_t hz;
	uint32_t stack_bytes;  /* copied with each sample, to be unwound; 0 walks frame pointers */
	uint32_t buffer_pages; /* 0 leaves the choice to the route */
	char *const *argv;     /* the command, or NULL to attach to pid */
	pid_t pid;
	double seconds; /* 0 for no limit */
	bool is_quiet;
};

struct run {
	const struct request *request;
	struct perf_session session;
	struct child child;
	void *state;	   /* the route's own */
	char sampled[600]; /* set by the route, for the report: "cpu-clock at 999 Hz" */

	/* Private. */
	int epoll, signals;
	sigset_t mask_before;
};

enum { ROUTE_DENIED = -2 };

struct route {
	const char *name;
	/*
	 * Makes ready to sample, and adds its event to run->session. For a command it calls
	 * run_hold, and the caller releases the child. Returns 0, or with *diag set -1 or
	 * ROUTE_DENIED, which lets the next route try and must leave the session untouched.
	 */
	int (*start)(struct run *run, struct diag *diag);
	/*
	 * Passes on what has arrived. It is called ten times a second, and when a watched
	 * descriptor wakes. Returns 1 if an attached process has ended, else 0, or -1.
	 */
	int (*drain)(struct run *run, struct diag *diag);
	/* Stops sampling, and passes on the rest. */
	int (*finish)(struct run *run, struct diag *diag);
	/* Frees run->state. It follows every start, even a failed one. */
	void (*close)(struct run *run);
};

extern const struct route route_perf, route_timer;

/* Forks the command into run->child, and holds it. */
int run_hold(struct run *run, struct diag *diag);
/* Has drain called whenever fd wakes its readers. */
int run_watch(struct run *run, int fd, struct diag *diag);

#endif
