#include "preload/mappings.h"

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_RANGES = 4096,
	MOST_YIELDS = 2000,
	/* Stray frames never become known. Looking for them takes at most 1/200 of the time. */
	REST_PER_SCAN = 200,
	/* New code that only calls frameless functions is in no walk. It gets a tenth of that. */
	LONGEST_REST_PER_SCAN = 2000,
};

struct range {
	uint64_t start, end, line_hash;
};

static struct {
	atomic_bool is_locked, is_invalid;
	bool is_announced;
	uint64_t rest_until_ns, scan_by_ns;
	size_t count;
	struct range reported[MOST_RANGES];
	char chunk[4096], line[CHANNEL_FRAMES * sizeof(uint64_t)];
} known;

void mappings_start(void)
{
	known.is_announced = false;
	atomic_store(&known.is_invalid, true);
	atomic_store(&known.is_locked, false);
}

void mappings_invalidate(void)
{
	atomic_store(&known.is_invalid, true);
}

static bool is_reported(uint64_t address)
{
	for (size_t i = 0; i < known.count; i++)
		if (address >= known.reported[i].start && address < known.reported[i].end)
			return true;
	return false;
}

/* Reads from *at in the line, and also passes the separator that follows. */
static uint64_t take_hex(size_t *at, size_t size)
{
	uint64_t value = 0;

	for (char c; *at < size && (c = known.line[*at]) >= '0'; ++*at)
		value = value * 16 + (uint64_t)(c <= '9' ? c - '0' : c - 'a' + 10);
	++*at;
	return value;
}

/* A line starts as in "55d0c000-55d0d000 r-xp". */
static void report_line(struct channel *channel, size_t size)
{
	struct range range = { 0 };
	size_t at = 0;

	range.start = take_hex(&at, size);
	range.end = take_hex(&at, size);
	if (at + 2 >= size || known.line[at + 2] != 'x' || known.count == MOST_RANGES)
		return;
	for (size_t i = 0; i < size; i++)
		range.line_hash = range.line_hash * 1000003 + (unsigned char)known.line[i];
	for (size_t i = 0; i < known.count; i++)
		if (known.reported[i].line_hash == range.line_hash)
			return;
	struct message *message = channel_claim(channel, MESSAGE_MAPPING);

	if (!message)
		return;
	memcpy(message->text, known.line, size);
	message->size = (uint32_t)size;
	channel_publish(channel, message);
	known.reported[known.count++] = range;
}

/* By bare system calls, because those of libc are points at which a thread may be cancelled. */
static void report_new(struct channel *channel, long fd)
{
	size_t size = 0;

	for (long got; (got = syscall(SYS_read, fd, known.chunk, sizeof known.chunk)) > 0;)
		for (long i = 0; i < got; i++) {
			if (known.chunk[i] == '\n') {
				report_line(channel, size);
				size = 0;
			} else if (size < sizeof known.line) {
				known.line[size++] = known.chunk[i];
			}
		}
}

void mappings_report_all(struct channel *channel, int fd)
{
	known.count = 0;
	report_new(channel, fd);
}

static void scan(struct channel *channel)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	report_new(channel, fd);
	syscall(SYS_close, fd);
}

static bool announce(struct channel *channel)
{
	struct message *message = channel_claim(channel, MESSAGE_PROCESS);

	if (message)
		channel_publish(channel, message);
	return message != NULL;
}

static bool needs_scan(const uint64_t *frames, size_t count, uint64_t now_ns)
{
	if (atomic_exchange(&known.is_invalid, false)) {
		known.count = 0;
		return true;
	}
	if (now_ns >= known.scan_by_ns)
		return true;
	/* The leaf is surely code. */
	if (count > 1 && now_ns < known.rest_until_ns)
		count = 1;
	for (size_t i = 0; i < count; i++)
		if (!is_reported(frames[i]))
			return true;
	return false;
}

void mappings_cover(struct channel *channel, const uint64_t *frames, size_t count)
{
	for (int yields = 0; atomic_exchange(&known.is_locked, true); sched_yield())
		if (++yields == MOST_YIELDS)
			return;
	uint64_t now_ns = channel_clock_ns(CLOCK_MONOTONIC);

	known.is_announced = known.is_announced || announce(channel);
	if (known.is_announced && needs_scan(frames, count, now_ns)) {
		uint64_t began_ns = channel_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		if (known.count == MOST_RANGES)
			known.count = 0;
		scan(channel);
		uint64_t took_ns = channel_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;

		known.rest_until_ns = now_ns + REST_PER_SCAN * took_ns;
		known.scan_by_ns = now_ns + LONGEST_REST_PER_SCAN * took_ns;
	}
	atomic_store(&known.is_locked, false);
}
