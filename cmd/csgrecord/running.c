#include "running.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

enum { PATH_SIZE = 64 };

/* A file that is gone, with its process, reads as empty. The text is valid until *to changes. */
static struct span read_proc(pid_t pid, pid_t tid, const char *name, struct buffer *to)
{
	char path[PATH_SIZE], block[BUFSIZ];

	snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
	FILE *file = fopen(path, "re");

	to->len = 0;
	if (!file)
		return buffer_span(to);
	while (!feof(file) && !ferror(file))
		buffer_add(to, (struct span){ block, fread(block, 1, sizeof block, file) });
	fclose(file);
	return buffer_span(to);
}

static int list_ids(const char *path, u32_vec *ids, struct diag *diag)
{
	DIR *directory = opendir(path);
	int rc = 0;

	ids->len = 0;
	if (!directory)
		return 0;
	for (const struct dirent *entry; rc == 0 && (entry = readdir(directory));) {
		uint64_t id;

		if (span_to_u64(span_of(entry->d_name), &id))
			rc = vec_push(ids, (uint32_t)id, diag);
	}
	closedir(directory);
	return rc;
}

/* The number after `key` in the status of a task, or 0. */
static uint32_t status_field(pid_t id, struct span key, struct buffer *scratch)
{
	struct span rest = read_proc(id, id, "status", scratch), line;
	uint64_t value;

	while (span_next_line(&rest, &line))
		if (span_starts(line, key) &&
		    span_to_u64(span_trim(span_from(line, key.len)), &value))
			return (uint32_t)value;
	return 0;
}

/* /proc/PID/task/TID/children is missing from some kernels, so every process is asked. */
static int find_family(pid_t pid, u32_vec *family, struct diag *diag)
{
	struct buffer scratch = { 0 };
	u32_vec all = { 0 }, parents = { 0 };
	uint32_t leader = status_field(pid, SPAN("Tgid:"), &scratch);
	int rc = leader ? list_ids("/proc", &all, diag)
			: diag_set(diag, "there is no process %d", pid);

	for (size_t i = 0; rc == 0 && i < all.len; i++)
		rc = vec_push(&parents, status_field((pid_t)all.at[i], SPAN("PPid:"), &scratch),
			      diag);
	if (rc == 0)
		rc = vec_push(family, leader, diag);
	for (size_t next = 0; rc == 0 && next < family->len; next++)
		for (size_t i = 0; rc == 0 && i < parents.len; i++)
			if (parents.at[i] == family->at[next] && (pid_t)all.at[i] != getpid()) {
				parents.at[i] = 0;
				rc = vec_push(family, all.at[i], diag);
			}
	buffer_free(&scratch);
	vec_free(&all);
	vec_free(&parents);
	return rc;
}

int running_threads(pid_t pid, thread_vec *threads, struct diag *diag)
{
	u32_vec family = { 0 }, tids = { 0 };
	int rc = find_family(pid, &family, diag);

	for (size_t i = 0; rc == 0 && i < family.len; i++) {
		struct thread thread = { .pid = (pid_t)family.at[i] };
		char path[PATH_SIZE];

		snprintf(path, sizeof path, "/proc/%d/task", thread.pid);
		rc = list_ids(path, &tids, diag);
		for (size_t k = 0; rc == 0 && k < tids.len; k++) {
			thread.tid = (pid_t)tids.at[k];
			rc = vec_push(threads, thread, diag);
		}
	}
	vec_free(&family);
	vec_free(&tids);
	return rc;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE   PATH". Returns whether it maps code. */
static bool parse_mapping(struct span line, struct perf_record *record)
{
	struct span start, end, permissions, offset, device, inode;
	uint64_t limit;

	if (!span_cut(line, '-', &start, &line) || !span_cut(line, ' ', &end, &line) ||
	    !span_cut(line, ' ', &permissions, &line) || !span_cut(line, ' ', &offset, &line) ||
	    !span_cut(line, ' ', &device, &line) || !span_cut(line, ' ', &inode, &line) ||
	    !span_hex_to_u64(start, &record->map.start) || !span_hex_to_u64(end, &limit) ||
	    !span_hex_to_u64(offset, &record->map.offset) ||
	    !span_to_u64(inode, &record->map.identity.inode))
		return false;
	line = span_trim(line);
	record->map.size = limit - record->map.start;
	record->map.path = line.len ? line : SPAN("//anon");
	return span_contains(permissions, SPAN("x"));
}

int running_describe_mappings(struct thread thread, struct span maps, struct perf_session *session,
			      struct diag *diag)
{
	for (struct span line; span_next_line(&maps, &line);) {
		struct perf_record record = { .type = PERF_RECORD_MMAP2,
					      .misc = PERF_RECORD_MISC_USER,
					      .pid = thread.pid,
					      .tid = thread.tid,
					      .map = { 0 } };

		if (parse_mapping(line, &record) && perf_session_apply(session, &record, diag) < 0)
			return -1;
	}
	return 0;
}

int running_describe(const thread_vec *threads, struct perf_session *session, struct diag *diag)
{
	struct buffer text = { 0 };
	pid_t described = 0;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < threads->len; i++) {
		struct thread thread = threads->at[i];
		struct span name = read_proc(thread.pid, thread.tid, "comm", &text);
		struct perf_record record = { .type = PERF_RECORD_COMM,
					      .pid = thread.pid,
					      .tid = thread.tid };

		if (!span_next_line(&name, &record.command))
			continue;
		rc = perf_session_apply(session, &record, diag);
		/* A leader that has exited shows no mappings, but its threads do. */
		if (rc < 0 || thread.pid == described ||
		    read_proc(thread.pid, thread.tid, "maps", &text).len == 0)
			continue;
		described = thread.pid;
		rc = running_describe_mappings(thread, buffer_span(&text), session, diag);
	}
	if (rc == 0)
		rc = buffer_check(&text, diag);
	buffer_free(&text);
	return rc;
}
