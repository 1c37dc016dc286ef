/* Telling stacks, which are held back to be added up, from text, which must flow. */
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "filters.h"
#include "formats/folded_line.h"
#include "formats/formats.h"

/* How long a live pipe's first line waits for others to be judged with. */
enum { PATIENCE_MS = 100 };

struct census {
	size_t lines;	 /* but for comments and empty ones */
	size_t weighted; /* that end in a number; the rest count among these */
	size_t nested, single;
};

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool arrives_by(int64_t deadline)
{
	struct pollfd source = { .fd = STDIN_FILENO, .events = POLLIN };

	return poll(&source, 1, (int)MAX(deadline - now_ms(), 0)) > 0;
}

/* At least one line. Unless the input ends there, a last partial one is left out of *lines. */
static int read_head(struct input *in, struct span *head, struct span *lines, struct diag *diag)
{
	int64_t deadline = 0;
	struct span partial;

	*head = SPAN("");
	do {
		size_t seen = head->len;

		if (input_peek(in, seen + 1, head, diag) < 0)
			return -1;
		*lines = *head;
		if (head->len == seen)
			return 0;
		partial = span_from(*head, seen);
		if (deadline == 0 &&
		    (span_contains(partial, SPAN("\n")) || span_contains(partial, SPAN("\r")) ||
		     head->len > INPUT_MAX_LINE))
			deadline = now_ms() + PATIENCE_MS;
	} while (deadline == 0 || (head->len < FORMAT_HEAD_SIZE && arrives_by(deadline)));
	span_cut_last(*head, '\n', lines, &partial);
	return 0;
}

/* Text may hold a stray control byte. */
static bool is_binary(struct span head)
{
	size_t controls = 0;

	if (!span_is_binary(head))
		return false;
	for (size_t i = 0; i < head.len; i++)
		controls += (unsigned char)head.ptr[i] < '\a';
	return controls >= 4 && controls * 100 > head.len;
}

static void count_line(struct census *census, struct span line)
{
	struct span stack;

	if (!take_bytes_mark(&line) && folded_is_ignored(line))
		return;
	census->lines++;
	stack = line;
	if (!folded_cut_number(&stack))
		return;
	census->weighted++;
	census->nested += span_contains(stack, SPAN(";"));
	if (ascii_is_blank(line.ptr[0]))
		return;
	line = stack;
	if (folded_cut_number(&line))
		stack = line;
	census->single += !span_contains(stack, SPAN(" ")) && !span_contains(stack, SPAN("\t"));
}

static enum input_kind judge_lines(struct span lines)
{
	struct census c = { 0 };
	struct span line;

	while (span_next_line(&lines, &line))
		count_line(&c, line);
	/* A few damaged lines among stacks are to be reported, not taken for prose. */
	if (c.lines == 0 || !(c.nested * 2 >= c.lines ||
			      (c.weighted == c.lines && (c.nested > 0 || c.single * 2 >= c.lines))))
		return INPUT_TEXT;
	return INPUT_FOLDED;
}

int detect_input(struct input *in, struct diag *diag)
{
	struct span head, lines;

	if (read_head(in, &head, &lines, diag) < 0)
		return -1;
	head.len = MIN(head.len, FORMAT_HEAD_SIZE);
	if (graph_format.recognise(head))
		return INPUT_GRAPH;
	/* A pprof file may start with a long table of strings, which has few control bytes. */
	if (perf_data_format.recognise(head) || is_binary(head) ||
	    (head.len > 0 && pprof_format.recognise(head) &&
	     is_binary(span_head(head, MIN(head.len, 256)))))
		return diag_file(
			diag, in->name,
			"binary data, not text or a graph; pass pprof or perf.data through "
			"foldstacks or pprof2csg first, or give --from text");
	return (int)judge_lines(lines);
}
