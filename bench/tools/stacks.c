/* stacks: prints the samples of a made-up program, in a text format and with an awkward shape. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/util.h"

static const char usage[] =
	"usage: stacks FORMAT usual|deep|long|distinct|threads SAMPLES SEED\n"
	"A FORMAT is folded, script, dtrace, bpftrace, gdb, sample, spinel or trace.\n";

enum { FUNCTIONS = 5000, NAME_SIZE = 512 };

static const struct shape {
	const char *name;
	unsigned depth;	  /* on average */
	unsigned repeats; /* samples for each stack that can be drawn; 0 draws each once */
	unsigned threads;
	bool recursive, long_names;
} shapes[] = {
	{ "usual", 18, 4, 8, false, false },	  { "deep", 1000, 4, 8, true, false },
	{ "long", 18, 4, 8, false, true },	  { "distinct", 18, 0, 8, false, false },
	{ "threads", 18, 4, 5000, false, false },
};

struct frame {
	uint16_t function, line;
};

struct stack {
	struct frame *frames; /* root first */
	unsigned depth, thread, weight;
};

static char names[FUNCTIONS][NAME_SIZE];

static void make_names(const struct shape *shape)
{
	for (unsigned f = 0; f < FUNCTIONS; f++)
		if (shape->long_names)
			snprintf(names[f], NAME_SIZE,
				 "std::_Hashtable<std::__cxx11::basic_string<char, "
				 "std::char_traits<char>, std::allocator<char> >, std::pair<"
				 "project::module%u::Key const, std::vector<std::unique_ptr<"
				 "project::Node, std::default_delete<project::Node> > > >, "
				 "std::__detail::_Select1st, std::equal_to<void> >::_M_visit%u",
				 f % 40, f);
		else
			snprintf(names[f], NAME_SIZE, "module%u_%.*s%u", f % 40, (int)(4 + f % 17),
				 "handle_next_request_", f);
}

/* A walk from main, in which each function has a few call sites and favours the first. */
static void walk(struct stack *s, const struct shape *shape, uint64_t seed)
{
	unsigned function = 0;

	s->depth = shape->depth / 3 + (unsigned)random_below(&seed, shape->depth * 4 / 3);
	s->frames = calloc(s->depth, sizeof(*s->frames));
	if (!s->frames)
		abort();
	for (unsigned d = 0; d < s->depth; d++) {
		unsigned site = (unsigned)random_below(&seed, 8);
		uint64_t call;

		if (shape->repeats > 0 && random_below(&seed, 4) > 0)
			site = 0;
		s->frames[d] = (struct frame){ (uint16_t)function, (uint16_t)(10 + site) };
		call = function * 8 + site;
		function = (unsigned)random_below(&call, shape->recursive ? 3 : FUNCTIONS - 1) + 1;
	}
}

static void print_joined(const struct stack *s)
{
	for (unsigned d = 0; d < s->depth; d++) {
		fputs(names[s->frames[d].function], stdout);
		putchar(d + 1 < s->depth ? ';' : ' ');
	}
	printf("%u\n", s->weight);
}

static void print_folded(struct stack *stacks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		print_joined(&stacks[i]);
}

static void print_spinel(struct stack *stacks, size_t count)
{
	for (size_t i = 0; i < 2 * count; i++) {
		fputs(i < count ? "alloc;" : "# bytes ", stdout);
		print_joined(&stacks[i % count]);
	}
}

static unsigned address(struct frame f)
{
	return 0x400000 + f.function * 256 + f.line;
}

static void print_script(struct stack *stacks, size_t count)
{
	for (struct stack *s = stacks; s < stacks + count; s++) {
		printf("worker-%u %u %.6f:     250000 cpu-clock: \n", s->thread, 1000 + s->thread,
		       100 + (double)(s - stacks) / 4000);
		for (struct frame *f = s->frames + s->depth; f-- > s->frames;)
			printf("\t%16x %s+0x%x (/usr/bin/app)\n", address(*f), names[f->function],
			       f->line);
		putchar('\n');
	}
}

static void print_dtrace(struct stack *stacks, size_t count)
{
	puts("CPU     ID                    FUNCTION:NAME\n  0  64091             :tick-60s\n");
	for (struct stack *s = stacks; s < stacks + count; s++) {
		putchar('\n');
		for (struct frame *f = s->frames + s->depth; f-- > s->frames;)
			printf("              app`%s+0x%x\n", names[f->function], f->line);
		printf("%17u\n", s->weight);
	}
}

static void print_bpftrace(struct stack *stacks, size_t count)
{
	puts("Attaching 1 probe...\n");
	for (struct stack *s = stacks; s < stacks + count; s++) {
		puts("@[");
		for (struct frame *f = s->frames + s->depth; f-- > s->frames;)
			printf("    %s+%u\n", names[f->function], f->line);
		printf("]: %u\n", s->weight);
	}
}

static void print_gdb(struct stack *stacks, size_t count)
{
	for (struct stack *s = stacks; s < stacks + count; s++) {
		unsigned number = 0;

		printf("\nThread %u (Thread 0x7f00 (LWP %u)):\n", s->thread + 1, 1000 + s->thread);
		for (struct frame *f = s->frames + s->depth; f-- > s->frames;)
			printf("#%-2u 0x%016x in %s (n=%zu) at file%u.c:%u\n", number++,
			       address(*f), names[f->function], (size_t)(s - stacks),
			       f->function % 40, f->line);
	}
}

static unsigned shared_depth(const struct stack *a, const struct stack *b)
{
	unsigned d = 0;

	while (d < MIN(a->depth, b->depth) && address(a->frames[d]) == address(b->frames[d]))
		d++;
	return d;
}

static int compare_stacks(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;
	unsigned d = shared_depth(a, b);

	if (d == MIN(a->depth, b->depth))
		return (int)a->depth - (int)b->depth;
	return (int)address(a->frames[d]) - (int)address(b->frames[d]);
}

static void print_sample(struct stack *stacks, size_t count)
{
	qsort(stacks, count, sizeof(*stacks), compare_stacks);
	printf("Call graph:\n    %zu Thread_1\n", count);
	for (size_t i = 0; i < count; i++)
		for (unsigned d = i > 0 ? shared_depth(&stacks[i - 1], &stacks[i]) : 0;
		     d < stacks[i].depth; d++) {
			struct frame f = stacks[i].frames[d];
			size_t end = i + 1;

			while (end < count && shared_depth(&stacks[i], &stacks[end]) > d)
				end++;
			printf("    + %*s%zu %s  (in app) + %u  [0x%x]\n", 2 * (int)d, "", end - i,
			       names[f.function], f.line, address(f));
		}
	puts("\nTotal number in stack (recursive counted multiple, when >=5):");
}

static void print_trace(struct stack *stacks, size_t count)
{
	size_t now = 0;

	fputs("{\"traceEvents\":[", stdout);
	for (struct stack *s = stacks; s < stacks + count; now += 2 * s->depth + s->weight, s++)
		for (unsigned d = 0; d < s->depth; d++)
			printf("%s{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%u,\"ts\":%zu,"
			       "\"dur\":%u}\n",
			       now + d > 0 ? "," : "", names[s->frames[d].function], s->thread,
			       now + d, 2 * (s->depth - d - 1) + s->weight);
	puts("]}");
}

static const struct format {
	const char *name;
	void (*print)(struct stack *stacks, size_t count);
} formats[] = {
	{ "folded", print_folded },	{ "script", print_script }, { "dtrace", print_dtrace },
	{ "bpftrace", print_bpftrace }, { "gdb", print_gdb },	    { "sample", print_sample },
	{ "spinel", print_spinel },	{ "trace", print_trace },
};

static int print(const struct format *format, const struct shape *shape, size_t count,
		 uint64_t seed)
{
	struct stack *stacks = calloc(count, sizeof(*stacks));

	if (!stacks)
		abort();
	make_names(shape);
	for (size_t i = 0; i < count; i++) {
		uint64_t id = i;

		if (shape->repeats > 0)
			id = random_below(&seed, (uint32_t)(count / shape->repeats + 1));
		walk(&stacks[i], shape, id << 32);
		stacks[i].thread = (unsigned)random_below(&seed, shape->threads);
		stacks[i].weight = 1 + (unsigned)random_below(&seed, 100);
	}
	format->print(stacks, count);
	for (size_t i = 0; i < count; i++)
		free(stacks[i].frames);
	free(stacks);
	return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 2;
}

int main(int argc, char **argv)
{
	size_t count = argc == 5 ? strtoull(argv[3], NULL, 10) : 0;

	for (size_t f = 0; count > 0 && f < COUNT_OF(formats); f++)
		for (size_t s = 0; s < COUNT_OF(shapes); s++)
			if (strcmp(argv[1], formats[f].name) == 0 &&
			    strcmp(argv[2], shapes[s].name) == 0)
				return print(&formats[f], &shapes[s], count,
					     strtoull(argv[4], NULL, 10));
	fputs(usage, stderr);
	return 2;
}
