#include "probe/journal.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "probe/logfile.h"

enum { BUFFER_SIZE = 64 << 10, SCOPE_ID_BITS = 40 };

struct open_scope {
	uint64_t id;
	size_t name_len;
};

static const struct span no_name = { "-", 1 };
static uint64_t clock_origin;

static uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The format wants the time of day, but a span must not change when someone sets the clock. */
void journal_start_clock(void)
{
	clock_origin = nanoseconds(CLOCK_REALTIME) - nanoseconds(CLOCK_MONOTONIC);
}

static void read_clock(struct reading *at)
{
	at->nanoseconds = clock_origin + nanoseconds(CLOCK_MONOTONIC);
}

void journal_read(struct reading *at, bool own_thread)
{
	read_clock(at);
	if (own_thread)
		getrusage(RUSAGE_THREAD, &at->usage);
}

/* Returns where `more` bytes fit, or NULL after failing the log. */
static char *reserve(struct bytes *b, uint64_t more)
{
	if (more > b->room - b->len) {
		uint64_t room = 2 * (uint64_t)b->len + more;
		char *grown = room == (size_t)room ? realloc(b->ptr, (size_t)room) : NULL;

		if (!grown) {
			logfile_fail(ENOMEM, NULL);
			return NULL;
		}
		b->ptr = grown;
		b->room = (size_t)room;
	}
	return b->ptr + b->len;
}

static void flush(struct journal *j)
{
	logfile_write(j->lines.ptr, j->lines.len);
	j->lines.len = 0;
}

static char *room_for_line(struct journal *j, uint64_t text_len)
{
	if (j->lines.len + LINE_ROOM + text_len > BUFFER_SIZE)
		flush(j);
	return reserve(&j->lines, LINE_ROOM + text_len);
}

static void add_timing(struct journal *j, const char *kind, struct span name, uint32_t calls)
{
	char *out = room_for_line(j, name.len);

	if (out)
		j->lines.len = (size_t)(put_timing(out, kind, name, calls, &j->at) - j->lines.ptr);
}

struct journal *journal_new(void)
{
	static atomic_uint_fast64_t count;
	struct journal *j = calloc(1, sizeof(*j));

	if (!j) {
		logfile_fail(ENOMEM, NULL);
		return NULL;
	}
	pthread_mutex_init(&j->lock, NULL);
	/* A coroutine may end its scope on another thread, where the id must match nothing. */
	j->last_id = (uint64_t)count++ << SCOPE_ID_BITS;
	reading_init(&j->at, getpid(), gettid());
	journal_read(&j->at, true);
	add_timing(j, "TThreadStart", no_name, 1);
	return j;
}

/* Logs a timing, and leaves its escaped name just past the top of the stack. */
static bool add_named(struct journal *j, const char *kind, const char *name, uint32_t calls,
		      size_t *escaped_len)
{
	struct span text = { name, strlen(name) };
	char *top =
		reserve(&j->scopes, (uint64_t)text.len * ESCAPE_GROWTH + sizeof(struct open_scope));

	if (!top)
		return false;
	*escaped_len = (size_t)(put_escaped(top, text) - top);
	/* The clock comes last, so that the write and the system call fall outside the scope. */
	if (!room_for_line(j, *escaped_len))
		return false;
	getrusage(RUSAGE_THREAD, &j->at.usage);
	read_clock(&j->at);
	add_timing(j, kind, (struct span){ top, *escaped_len }, calls);
	return true;
}

uint64_t journal_begin(struct journal *j, const char *name, uint32_t calls)
{
	struct open_scope scope = { .id = ++j->last_id };

	if (!add_named(j, "TS", name, calls, &scope.name_len))
		return 0;
	memcpy(j->scopes.ptr + j->scopes.len + scope.name_len, &scope, sizeof(scope));
	j->scopes.len += scope.name_len + sizeof(scope);
	return scope.id;
}

/* Reads the scope that ends at *offset in the stack, and moves *offset to its name. */
static struct open_scope scope_below(const struct journal *j, size_t *offset)
{
	struct open_scope scope;

	memcpy(&scope, j->scopes.ptr + *offset - sizeof(scope), sizeof(scope));
	*offset -= sizeof(scope) + scope.name_len;
	return scope;
}

static void end_down_to(struct journal *j, size_t offset)
{
	while (j->scopes.len > offset) {
		size_t name_len = scope_below(j, &j->scopes.len).name_len;

		add_timing(j, "TE", (struct span){ j->scopes.ptr + j->scopes.len, name_len }, 0);
	}
}

void journal_end(struct journal *j, uint64_t scope)
{
	for (size_t offset = j->scopes.len; offset > 0;) {
		if (scope_below(j, &offset).id == scope) {
			journal_read(&j->at, true);
			end_down_to(j, offset);
			return;
		}
	}
}

void journal_point(struct journal *j, const char *name)
{
	size_t escaped_len;

	add_named(j, "T", name, 1, &escaped_len);
}

void journal_key_value(struct journal *j, const char *key, const char *value)
{
	struct span k = { key, key ? strlen(key) : 0 }, v = { value, value ? strlen(value) : 0 };
	char *out = room_for_line(j, ((uint64_t)k.len + v.len) * ESCAPE_GROWTH);

	if (out)
		j->lines.len = (size_t)(put_key_value(out, j->at.tid, k, v) - j->lines.ptr);
}

void journal_close(struct journal *j, bool own_thread)
{
	if (j->closed)
		return;
	j->closed = true;
	journal_read(&j->at, own_thread);
	end_down_to(j, 0);
	add_timing(j, "TThreadEnd", no_name, 0);
	flush(j);
}

void journal_free(struct journal *j)
{
	pthread_mutex_destroy(&j->lock);
	free(j->lines.ptr);
	free(j->scopes.ptr);
	free(j);
}
