#include "formats/perf/tasks.h"

#include "symbol/address.h"

enum { LINGER_NS = 1000000000 };

struct task_exit {
	uint64_t time;
	uint32_t tid;
};

int address_space_map(struct address_space *space, struct mapping mapping, struct diag *diag)
{
	struct mapping pieces[3];
	size_t count = 0;

	if (mapping.start >= mapping.end)
		return 0;
	if (vec_reserve(&space->mappings, 2, diag) < 0)
		return -1;
	space->version = 0;
	struct mapping *all = space->mappings.at;
	size_t first = ADDRESS_RANK(&space->mappings, mapping.start);
	size_t end = ADDRESS_RANK(&space->mappings, mapping.end - 1);

	if (first > 0 && all[first - 1].end > mapping.start)
		first--;
	if (first < end && all[first].start < mapping.start) {
		pieces[count] = all[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < end && all[end - 1].end > mapping.end) {
		pieces[count] = all[end - 1];
		pieces[count].offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}
	memmove(all + first + count, all + end, (space->mappings.len - end) * sizeof *all);
	memcpy(all + first, pieces, count * sizeof *all);
	space->mappings.len += count - (end - first);
	return 0;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	size_t rank = ADDRESS_RANK(&space->mappings, address);

	return rank && address < space->mappings.at[rank - 1].end ? &space->mappings.at[rank - 1]
								  : NULL;
}

void address_space_exec(struct address_space *space)
{
	address_space_drop_stale(space);
	for (size_t i = 0; i < space->mappings.len; i++)
		space->mappings.at[i].is_stale = true;
	space->has_stale = true;
}

void address_space_drop_stale(struct address_space *space)
{
	size_t kept = 0;

	for (size_t i = 0; i < space->mappings.len; i++)
		if (!space->mappings.at[i].is_stale)
			space->mappings.at[kept++] = space->mappings.at[i];
	space->mappings.len = kept;
	space->version = 0;
	space->has_stale = false;
}

static struct address_space *space_of(struct tasks *tasks, uint32_t pid, struct diag *diag)
{
	uint32_t id = map_get(&tasks->space_ids, pid);

	if (id != NO_ID)
		return &tasks->spaces.at[id];
	if (tasks->free_spaces.len > 0) {
		id = tasks->free_spaces.at[--tasks->free_spaces.len];
	} else {
		id = (uint32_t)tasks->spaces.len;
		if (vec_resize(&tasks->spaces, tasks->spaces.len + 1, diag) < 0)
			return NULL;
	}
	return map_put(&tasks->space_ids, pid, id, diag) < 0 ? NULL : &tasks->spaces.at[id];
}

static int leave_process(struct tasks *tasks, uint32_t tid, struct diag *diag)
{
	uint32_t pid = map_get(&tasks->owners, tid);
	uint32_t id = pid == NO_ID ? NO_ID : map_get(&tasks->space_ids, pid);

	map_remove(&tasks->owners, tid);
	map_remove(&tasks->leaving, tid);
	if (id == NO_ID || --tasks->spaces.at[id].threads > 0)
		return 0;
	vec_free(&tasks->spaces.at[id].mappings);
	tasks->spaces.at[id].has_stale = false;
	tasks->spaces.at[id].version = 0;
	map_remove(&tasks->space_ids, pid);
	return vec_push(&tasks->free_spaces, id, diag);
}

struct address_space *tasks_space(struct tasks *tasks, uint32_t pid, uint32_t tid,
				  struct diag *diag)
{
	/* The kernel gives -1 for a task that has already been reaped. */
	if (pid == NO_ID || tid == NO_ID || map_get(&tasks->owners, tid) == pid)
		return space_of(tasks, pid, diag);
	if (leave_process(tasks, tid, diag) < 0 || map_put(&tasks->owners, tid, pid, diag) < 0)
		return NULL;
	struct address_space *space = space_of(tasks, pid, diag);

	if (space)
		space->threads++;
	return space;
}

struct address_space *tasks_start(struct tasks *tasks, uint32_t pid, uint32_t tid,
				  struct diag *diag)
{
	map_remove(&tasks->leaving, tid);
	return tasks_space(tasks, pid, tid, diag);
}

int tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t parent_pid, struct diag *diag)
{
	struct address_space parent = { 0 }, *child = space_of(tasks, pid, diag);
	uint32_t id = map_get(&tasks->space_ids, parent_pid);

	if (id != NO_ID)
		parent = tasks->spaces.at[id];
	if (!child || vec_resize(&child->mappings, parent.mappings.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < parent.mappings.len; i++)
		child->mappings.at[i] = parent.mappings.at[i];
	child->version = 0;
	child->has_stale = parent.has_stale;
	return 0;
}

/* Tells the exits of a reused tid apart, and is never NO_ID. */
static uint32_t stamp_of(uint64_t time)
{
	return (uint32_t)(time & INT32_MAX);
}

int tasks_exit(struct tasks *tasks, uint32_t tid, uint64_t time, struct diag *diag)
{
	if (vec_push(&tasks->exits, ((struct task_exit){ time, tid }), diag) < 0 ||
	    map_put(&tasks->leaving, tid, stamp_of(time), diag) < 0)
		return -1;
	while (time - MIN(time, tasks->exits.at[tasks->first_exit].time) > LINGER_NS) {
		struct task_exit old = tasks->exits.at[tasks->first_exit++];

		if (map_get(&tasks->leaving, old.tid) != stamp_of(old.time))
			continue;
		map_remove(&tasks->commands, old.tid);
		if (leave_process(tasks, old.tid, diag) < 0)
			return -1;
	}
	if (tasks->first_exit > tasks->exits.len / 2) {
		tasks->exits.len -= tasks->first_exit;
		memmove(tasks->exits.at, tasks->exits.at + tasks->first_exit,
			tasks->exits.len * sizeof *tasks->exits.at);
		tasks->first_exit = 0;
	}
	return 0;
}

void tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->spaces.len; i++)
		vec_free(&tasks->spaces.at[i].mappings);
	vec_free(&tasks->spaces);
	vec_free(&tasks->kernel.mappings);
	vec_free(&tasks->free_spaces);
	vec_free(&tasks->exits);
	map_free(&tasks->owners);
	map_free(&tasks->leaving);
	map_free(&tasks->space_ids);
	map_free(&tasks->commands);
}
