/*
 * The format, in little-endian words of 32 bits and counts of 64:
 *
 *	magic, version, 0
 *	TAG_NAMES, 0, number of names, the names
 *	TAG_FUNCTIONS, 0, number of functions, and for each its count of entries and a body
 *	TAG_MODULES, 0, 0
 *
 * A body is a name's index, the numbers of lines and of copies, the lines (place, number of call
 * targets, count), and the copies (place, body). The early inliner inlines a copy whose counts
 * add up to a hot one, whatever its size.
 */
#include "advice/gcc_profile.h"

#include "advice/counts.h"

#define MAGIC 0x67636461
#define TAG_NAMES 0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES 0xae000000

/* GCC compiles a block with a lower count for size. */
#define HOT_COUNT 2

struct writer {
	const struct advice *advice;
	enum gcc_format format;
	struct buffer *out;
	struct body_counts counts;
};

/* GCC cuts a name at its first dot, so such a one would stand for another function. */
static bool can_name(struct span name)
{
	return name.len > 0 && !memchr(name.ptr, '.', name.len);
}

static void add_word(struct writer *w, uint64_t word)
{
	buffer_add_le(w->out, word, 4);
}

static void add_count(struct writer *w, uint64_t count)
{
	buffer_add_le(w->out, count, 8);
}

static void add_section(struct writer *w, uint32_t tag, uint64_t items)
{
	add_word(w, tag);
	add_word(w, 0);
	add_word(w, items);
}

static void add_name(struct writer *w, struct span name)
{
	size_t unit = w->format == GCC_FORMAT_WORDS ? 4 : 1;
	size_t units = name.len / unit + 1;

	add_word(w, units);
	buffer_add(w->out, name);
	buffer_add_repeated(w->out, '\0', units * unit - name.len);
}

/* Index 0 is reserved, so a function's index is its id plus one. */
static void write_names(struct writer *w)
{
	const struct strtab *names = &w->advice->code.names;

	add_section(w, TAG_NAMES, strtab_count(names) + 1);
	add_name(w, SPAN(""));
	for (uint32_t i = 0; i < strtab_count(names); i++)
		add_name(w, can_name(strtab_get(names, i)) ? strtab_get(names, i) : SPAN(""));
}

static int write_body(struct writer *w, uint32_t id, struct diag *diag)
{
	const struct advice *a = w->advice;
	const struct call_path *body = &a->paths.all.at[id];
	size_t copies = 0;

	if (counts_of_body(&w->counts, a, id, diag) < 0)
		return -1;
	for (size_t i = 0; i < w->counts.calls.len; i++)
		copies += counts_is_nested(a, w->counts.calls.at[i].path, can_name);
	add_word(w, body->function + 1);
	add_word(w, w->counts.lines.len);
	add_word(w, copies);
	for (size_t i = 0; i < w->counts.lines.len; i++) {
		const struct line_count *line = &w->counts.lines.at[i];

		add_word(w, line->place);
		add_word(w, 0);
		add_count(w, line->count);
	}
	return 0;
}

static int write_function(struct writer *w, uint32_t function, struct diag *diag)
{
	const struct advice *a = w->advice;
	size_t depth = 0;

	if (a->heat.at[function] == HEAT_COLD) {
		add_count(w, 0);
		add_word(w, function + 1);
		add_word(w, 0);
		add_word(w, 0);
		return 0;
	}
	add_count(w, MAX(count_of_entries(a, function), HOT_COUNT));
	for (uint32_t id = function; id != NO_ID; id = counts_next_body(a, id, can_name, &depth)) {
		if (id != function)
			add_word(w, a->code.lines.at[a->paths.all.at[id].site].place);
		if (write_body(w, id, diag) < 0)
			return -1;
	}
	return 0;
}

int gcc_profile_write(const struct advice *advice, enum gcc_format format, struct buffer *out,
		      struct diag *diag)
{
	struct writer w = { .advice = advice, .format = format, .out = out };
	size_t listed = 0;
	int rc = 0;

	add_word(&w, MAGIC);
	add_word(&w, format);
	add_word(&w, 0);
	write_names(&w);
	for (uint32_t i = 0; i < advice->code.functions.len; i++)
		listed += counts_can_name(advice, i, can_name);
	add_section(&w, TAG_FUNCTIONS, listed);
	for (uint32_t i = 0; i < advice->code.functions.len && rc == 0; i++)
		if (counts_can_name(advice, i, can_name))
			rc = write_function(&w, i, diag);
	add_section(&w, TAG_MODULES, 0);
	counts_free(&w.counts);
	return rc < 0 ? -1 : buffer_check(out, diag);
}
