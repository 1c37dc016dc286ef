/* tasks.h: threads, and what their processes have mapped, as they change during a recording. */
#ifndef CSG_FORMATS_PERF_TASKS_H
#define CSG_FORMATS_PERF_TASKS_H

#include "base/map.h"
#include "base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t offset;     /* in the image, of start */
	struct image *image; /* borrowed */
	bool is_stale;	     /* made before the last exec */
};

struct address_space {
	VEC(struct mapping) mappings; /* by address, without overlaps */
	uint64_t version;	      /* for the user to set; a change of the mappings makes it 0 */
	uint32_t threads;
	bool has_stale;
};

/* A zeroed one is empty. */
struct tasks {
	struct address_space kernel;
	struct map commands; /* by tid: a string of the profile */

	/* Private. */
	struct map space_ids; /* by pid */
	VEC(struct address_space) spaces;
	u32_vec free_spaces;
	struct map owners;	     /* by tid: its pid */
	struct map leaving;	     /* by tid: the low bits of the time of its exit */
	VEC(struct task_exit) exits; /* by time */
	size_t first_exit;
};

/* Replaces whatever the new mapping overlaps. */
int address_space_map(struct address_space *space, struct mapping mapping, struct diag *diag);
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/*
 * The old mappings outlast an exec, because until it returns samples still show the old program's
 * registers. Drop them once the new program is seen to run.
 */
void address_space_exec(struct address_space *space);
void address_space_drop_stale(struct address_space *space);

/* The space of a thread, empty if it is new; borrowed until the next call. NULL on failure. */
struct address_space *tasks_space(struct tasks *tasks, uint32_t pid, uint32_t tid,
				  struct diag *diag);
/* The same for a thread that is known to be alive, though its tid may have exited before. */
struct address_space *tasks_start(struct tasks *tasks, uint32_t pid, uint32_t tid,
				  struct diag *diag);
/* Gives a new process a copy of its parent's mappings. */
int tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t parent_pid, struct diag *diag);
/*
 * Samples still come after an exit, so a thread is forgotten a second later, by some later call of
 * this, and a process with its last thread.
 */
int tasks_exit(struct tasks *tasks, uint32_t tid, uint64_t time, struct diag *diag);
void tasks_free(struct tasks *tasks);

#endif
