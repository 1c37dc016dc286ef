/* tasks.h: threads, and what their processes have mapped, as they change during a recording. */
#ifndef CSG_FORMATS_PERF_TASKS_H
#define CSG_FORMATS_PERF_TASKS_H

#include "base/map.h"
#include "base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t offset;     /* in the image, of start */
	struct image *image; /* borrowed */
};

struct address_space {
	VEC(struct mapping) mappings; /* by address, without overlaps */
};

/* A zeroed one is empty. */
struct tasks {
	struct address_space kernel;
	struct map commands;  /* by tid: a string of the profile */
	struct map space_ids; /* by pid */
	VEC(struct address_space) spaces;
};

/* Replaces whatever the new mapping overlaps. */
int address_space_map(struct address_space *space, struct mapping mapping, struct diag *diag);
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* The space of a process, empty if it is new; borrowed until the next call. NULL on failure. */
struct address_space *tasks_space(struct tasks *tasks, uint32_t pid, struct diag *diag);
/* Gives a new process a copy of its parent's mappings. */
int tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t parent_pid, struct diag *diag);
void tasks_free(struct tasks *tasks);

#endif
