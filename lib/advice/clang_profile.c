/*
 * The format, in which depth is the number of leading spaces:
 *
 *	NAME:TOTAL:ENTRIES
 *	 OFFSET.DISCRIMINATOR: COUNT [CALLEE:COUNT]...
 *	 OFFSET.DISCRIMINATOR: CALLEE:TOTAL
 *	  ...the lines of that callee, inlined here
 *
 * The loader inlines a nested callee whose total is hot. It takes a line with a count of 0 for
 * dead, and infers the counts of lines that are left out.
 */
#include "advice/clang_profile.h"

#include "advice/rates.h"

/* The count of a rate of 1. Rates stay well below that, and branch weights have 32 bits. */
#define COUNT_SCALE 4e8

struct call {
	uint32_t site, path;
};

struct writer {
	const struct advice *advice;
	struct buffer *out;
	VEC(struct call) calls; /* of the body being written, by line */
};

bool clang_can_name(struct span name)
{
	for (size_t i = 0; i < name.len; i++)
		if ((unsigned char)name.ptr[i] <= ' ' || name.ptr[i] == ':')
			return false;
	return name.len > 0 && !strchr("0123456789[#!", name.ptr[0]);
}

/* Only code that never ran gets 0. */
static uint64_t count_of(double rate)
{
	return rate > 0 ? (uint64_t)(MIN(rate, 1) * COUNT_SCALE) + 1 : 0;
}

static const struct call_path *path_at(const struct writer *w, uint32_t id)
{
	return &w->advice->paths.all.at[id];
}

static bool is_named(const struct writer *w, const struct call_path *path)
{
	return path->function != NO_ID &&
	       clang_can_name(strtab_get(&w->advice->code.names, path->function));
}

static uint64_t entries_of(const struct writer *w, const struct call_path *path)
{
	return count_of(rate_of_entry(&w->advice->evidence, path));
}

static void add_name(struct writer *w, const struct call_path *path, uint64_t count)
{
	buffer_add(w->out, strtab_get(&w->advice->code.names, path->function));
	buffer_printf(w->out, ":%" PRIu64, count);
}

static void add_place(struct writer *w, uint32_t line, size_t depth)
{
	uint32_t place = w->advice->code.lines.at[line].place;

	buffer_add_repeated(w->out, ' ', depth);
	buffer_printf(w->out, "%" PRIu32 ".%" PRIu32 ": ", place_offset(place),
		      place_discriminator(place));
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->path, b->path);
}

static int list_calls(struct writer *w, uint32_t body, struct diag *diag)
{
	w->calls.len = 0;
	for (uint32_t id = path_at(w, body)->first_child; id != NO_ID;
	     id = path_at(w, id)->next_sibling)
		if (path_at(w, id)->total > 0 &&
		    vec_push(&w->calls, ((struct call){ path_at(w, id)->site, id }), diag) < 0)
			return -1;
	vec_sort(&w->calls, compare_calls);
	return 0;
}

/* Calls first to end - 1 are the line's. Clang heeds their names only if the call is indirect. */
static void write_line(struct writer *w, uint32_t body, uint32_t line, size_t first, size_t end,
		       size_t depth)
{
	const struct advice *a = w->advice;
	uint64_t count = count_of(rate_of_line(&a->evidence, &a->paths, body, line));
	uint64_t entries = 0;

	for (size_t i = first; i < end; i++)
		entries += entries_of(w, path_at(w, w->calls.at[i].path));
	add_place(w, line, depth);
	/* The callees prove that the line ran, but tell less exactly how often. */
	buffer_add_u64(w->out, count ? MAX(count, entries / 2) : entries);
	for (size_t i = first; i < end; i++) {
		const struct call_path *call = path_at(w, w->calls.at[i].path);

		if (!call->inlined && is_named(w, call)) {
			buffer_add_char(w->out, ' ');
			add_name(w, call, entries_of(w, call));
		}
	}
	buffer_add_char(w->out, '\n');
}

static int write_lines(struct writer *w, uint32_t body, size_t depth, struct diag *diag)
{
	const struct code *code = &w->advice->code;
	const struct code_function *function = &code->functions.at[path_at(w, body)->function];
	size_t end = 0;

	if (list_calls(w, body, diag) < 0)
		return -1;
	for (uint32_t line = function->first_line; line < function->end_line; line++) {
		size_t first = end;

		while (end < w->calls.len && w->calls.at[end].site == line)
			end++;
		if (code->lines.at[line].place != NO_ID)
			write_line(w, body, line, first, end, depth);
	}
	return 0;
}

static int write_function(struct writer *w, uint32_t function, struct diag *diag)
{
	const struct call_path *body = path_at(w, function);
	uint32_t next[POLICY_MAX_DEPTH + 1] = { body->first_child }; /* by depth */
	size_t depth = 1;

	add_name(w, body, count_of(MAX(body->self, 1) / w->advice->evidence.samples));
	buffer_printf(w->out, ":%" PRIu64 "\n", entries_of(w, body));
	if (write_lines(w, function, depth, diag) < 0)
		return -1;
	while (depth > 0) {
		uint32_t id = next[depth - 1];
		const struct call_path *call;

		if (id == NO_ID) {
			depth--;
			continue;
		}
		call = path_at(w, id);
		next[depth - 1] = call->next_sibling;
		if (!call->inlined || call->total == 0 || !is_named(w, call))
			continue;
		add_place(w, call->site, depth);
		add_name(w, call, CLANG_HOT_COUNT + entries_of(w, call));
		buffer_add_char(w->out, '\n');
		next[depth++] = call->first_child;
		if (write_lines(w, id, depth, diag) < 0)
			return -1;
	}
	return 0;
}

int clang_profile_write(const struct advice *advice, struct buffer *out, struct diag *diag)
{
	struct writer w = { .advice = advice, .out = out };
	int rc = 0;

	for (uint32_t i = 0; i < advice->code.functions.len && rc == 0; i++) {
		/* A function that is inlined wherever it ran may still keep a body of its own. */
		bool ran = path_at(&w, i)->total > 0 || advice->heat.at[i] != HEAT_COLD;

		if (ran && advice->evidence.functions.at[i].ran && is_named(&w, path_at(&w, i)))
			rc = write_function(&w, i, diag);
	}
	vec_free(&w.calls);
	return rc < 0 ? -1 : buffer_check(out, diag);
}
