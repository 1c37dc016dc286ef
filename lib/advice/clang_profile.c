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

#include "advice/counts.h"

_Static_assert(COUNT_IN_DOUBT >= CLANG_HOT_COUNT, "a line in doubt must not be cold");

struct writer {
	const struct advice *advice;
	struct buffer *out;
	struct body_counts counts;
};

bool clang_can_name(struct span name)
{
	for (size_t i = 0; i < name.len; i++)
		if ((unsigned char)name.ptr[i] <= ' ' || name.ptr[i] == ':')
			return false;
	return name.len > 0 && !strchr("0123456789[#!", name.ptr[0]);
}

static const struct call_path *path_at(const struct writer *w, uint32_t id)
{
	return &w->advice->paths.all.at[id];
}

static void add_name(struct writer *w, uint32_t path, uint64_t count)
{
	buffer_add(w->out, strtab_get(&w->advice->code.names, path_at(w, path)->function));
	buffer_printf(w->out, ":%" PRIu64, count);
}

static void add_place(struct writer *w, uint32_t place, size_t depth)
{
	buffer_add_repeated(w->out, ' ', depth);
	buffer_printf(w->out, "%" PRIu32 ".%" PRIu32 ": ", place_offset(place),
		      place_discriminator(place));
}

/* Clang heeds the names of a line's callees only if the call is indirect. */
static void write_line(struct writer *w, const struct line_count *line, size_t depth)
{
	add_place(w, line->place, depth);
	buffer_add_u64(w->out, line->count);
	for (size_t i = line->first_call; i < line->end_call; i++) {
		const struct call_count *call = &w->counts.calls.at[i];

		if (!path_at(w, call->path)->inlined &&
		    counts_can_name(w->advice, call->path, clang_can_name)) {
			buffer_add_char(w->out, ' ');
			add_name(w, call->path, call->entries);
		}
	}
	buffer_add_char(w->out, '\n');
}

static int write_function(struct writer *w, uint32_t function, struct diag *diag)
{
	const struct advice *a = w->advice;
	size_t depth = 0;

	for (uint32_t id = function; id != NO_ID;
	     id = counts_next_body(a, id, clang_can_name, &depth)) {
		const struct call_path *body = path_at(w, id);

		if (id == function) {
			add_name(w, id, count_of_rate(MAX(body->self, 1) / a->evidence.samples));
			buffer_printf(w->out, ":%" PRIu64, count_of_entries(a, id));
		} else {
			add_place(w, a->code.lines.at[body->site].place, depth);
			add_name(w, id, CLANG_HOT_COUNT + count_of_entries(a, id));
		}
		buffer_add_char(w->out, '\n');
		if (counts_of_body(&w->counts, a, id, diag) < 0)
			return -1;
		for (size_t i = 0; i < w->counts.lines.len; i++)
			write_line(w, &w->counts.lines.at[i], depth + 1);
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

		if (ran && advice->evidence.functions.at[i].ran &&
		    counts_can_name(advice, i, clang_can_name))
			rc = write_function(&w, i, diag);
	}
	counts_free(&w.counts);
	return rc < 0 ? -1 : buffer_check(out, diag);
}
