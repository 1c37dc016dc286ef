#include "formats/perf/tasks.h"

#include "symbol/address.h"

int address_space_map(struct address_space *space, struct mapping mapping, struct diag *diag)
{
	struct mapping pieces[3];
	size_t count = 0;

	if (mapping.start >= mapping.end)
		return 0;
	if (vec_reserve(&space->mappings, 2, diag) < 0)
		return -1;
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

struct address_space *tasks_space(struct tasks *tasks, uint32_t pid, struct diag *diag)
{
	uint32_t id = map_get(&tasks->space_ids, pid);

	if (id == NO_ID) {
		id = (uint32_t)tasks->spaces.len;
		if (vec_resize(&tasks->spaces, tasks->spaces.len + 1, diag) < 0 ||
		    map_put(&tasks->space_ids, pid, id, diag) < 0)
			return NULL;
	}
	return &tasks->spaces.at[id];
}

int tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t parent_pid, struct diag *diag)
{
	const struct address_space *found = tasks_space(tasks, parent_pid, diag);

	if (!found)
		return -1;
	struct address_space parent = *found, *child = tasks_space(tasks, pid, diag);

	if (!child || vec_resize(&child->mappings, parent.mappings.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < parent.mappings.len; i++)
		child->mappings.at[i] = parent.mappings.at[i];
	return 0;
}

void tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->spaces.len; i++)
		vec_free(&tasks->spaces.at[i].mappings);
	vec_free(&tasks->spaces);
	vec_free(&tasks->kernel.mappings);
	map_free(&tasks->space_ids);
	map_free(&tasks->commands);
}
