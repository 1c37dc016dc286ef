/*
 * spanlog MEGABYTES: prints an evobench log of a made-up server. Eight threads at a time flush
 * 8 KiB each, and are replaced as they end. It has 400 probes, key-values and weights.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/util.h"

enum { THREADS = 8, FLUSH_SIZE = 8192, MAX_DEPTH = 9, PROBES = 400, PID = 48211 };

struct thread {
	unsigned tid, depth, open[MAX_DEPTH];
	uint64_t real, user, system, faults, switches;
};

static uint64_t seed, written;

static void print_timed(const char *kind, struct thread *t, unsigned probe, unsigned n)
{
	static const char *const modules[] = { "db", "http", "query_planner", "storage::column",
					       "gr\\u00c3\\u00b6\\u00c3\\u009fe" };
	static const char *const actions[] = { "get",	  "parse",	    "filter_rows", "lock",
					       "compact", "build_response", "scan" };
	uint64_t step = 400 + random_below(&seed, 1U << (8 + random_below(&seed, 12)));
	char name[64] = "-";

	if (probe != NO_ID)
		snprintf(name, sizeof name, "%s|%s%u", modules[probe % COUNT_OF(modules)],
			 actions[probe % COUNT_OF(actions)], probe);
	t->real += step;
	t->user += step * 7 / 10000;
	t->system += step / 10000;
	t->faults += random_below(&seed, 20) == 0;
	t->switches += random_below(&seed, 50) == 0;
	written += printf(
		"{\"%s\":{\"pn\":\"%s\",\"pid\":%d,\"tid\":%u,\"n\":%u,\"r\":{\"sec\":%" PRIu64
		",\"nsec\":%" PRIu64 "},\"u\":{\"sec\":%" PRIu64 ",\"usec\":%" PRIu64
		"},\"s\":{\"sec\":%" PRIu64 ",\"usec\":%" PRIu64 "},\"maxrss\":%" PRIu64
		",\"minflt\":%" PRIu64 ",\"majflt\":0,\"inblock\":0,\"oublock\":%" PRIu64
		",\"nvcsw\":%" PRIu64 ",\"nivcsw\":%" PRIu64 "}}\n",
		kind, name, PID, t->tid, n, 1790000000 + t->real / 1000000000, t->real % 1000000000,
		t->user / 1000000, t->user % 1000000, t->system / 1000000, t->system % 1000000,
		3160 + written / 9000, t->faults, t->faults * 8, t->switches, t->switches / 7);
}

/* Each probe has three others that it may call. */
static void start_scope(struct thread *t)
{
	unsigned probe =
		t->depth == 0 ? random_below(&seed, 6)
			      : (t->open[t->depth - 1] * 31 + 7 + random_below(&seed, 3)) % PROBES;

	t->open[t->depth++] = probe;
	print_timed("TS", t, probe, probe % 41 == 40 ? 100 : 1);
	if (t->depth == 1)
		written += printf("{\"KeyValue\":{\"tid\":%u,\"k\":\"tenant\",\"v\":\"t%u\"}}\n",
				  t->tid, random_below(&seed, 4));
}

static void step(struct thread *t)
{
	unsigned choice = random_below(&seed, 100);

	if (choice < 2)
		print_timed("T", t, choice, 1);
	else if (t->depth == 0 || (t->depth < MAX_DEPTH && choice + 9 * t->depth < 75))
		start_scope(t);
	else
		print_timed("TE", t, t->open[--t->depth], 0);
}

static void end_thread(struct thread *t)
{
	while (t->depth > 0)
		print_timed("TE", t, t->open[--t->depth], 0);
	print_timed("TThreadEnd", t, NO_ID, 0);
}

int main(int argc, char **argv)
{
	uint64_t size = argc == 2 ? strtoull(argv[1], NULL, 10) * 1000000 : 0;
	struct thread process = { .tid = PID }, threads[THREADS];

	if (size == 0) {
		fputs("usage: spanlog MEGABYTES\n", stderr);
		return 2;
	}
	puts("{\"Start\":{\"evobench_log_version\":1,\"evobench_version\":\"spanlog\"}}");
	print_timed("TStart", &process, NO_ID, 1);
	for (unsigned i = 0; i < THREADS; i++) {
		threads[i] = (struct thread){ .tid = PID + 1 + i };
		print_timed("TThreadStart", &threads[i], NO_ID, 1);
	}
	while (written < size) {
		struct thread *t = &threads[random_below(&seed, THREADS)];

		for (uint64_t full = written + FLUSH_SIZE; written < full;)
			step(t);
		print_timed("TIO", t, 0, 1);
		if (random_below(&seed, 2000) == 0) {
			end_thread(t);
			*t = (struct thread){ .tid = t->tid, .real = t->real };
			print_timed("TThreadStart", t, NO_ID, 1);
		}
	}
	for (unsigned i = 0; i < THREADS; i++)
		end_thread(&threads[i]);
	print_timed("TEnd", &process, NO_ID, 1);
	return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 2;
}
