/*
 * The format, in little-endian words of 32 bits and counts of 64:
 *
 *	magic, version, 0
 *	TAG_NAMES, 0, number of names, the names
 *	TAG_FUNCTIONS, 0, number of functions, and for each its count of entries and a body
 *	TAG_MODULES, 0, 0
 *
 * A body is a name's index, the numbers of lines and of copies, the lines (place, number of call
 * targets, count, the targets), and the copies (place, body). A target is a kind, and as counts a
 * name's index and its calls. The early inliner inlines a copy whose counts add up to a hot one,
 * whatever its size.
 */
#include "advice/gcc_profile.h"

#include "advice/counts.h"
#include "base/sort.h"

#define MAGIC 0x67636461
#define TAG_SUMMARY 0xa8000000
#define TAG_NAMES 0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES 0xae000000

/* The least count of code that ran. GCC compiles a block that is not hot for size. */
#define HOT_COUNT 100
#define ALL_PER_MILLION 999999
#define KIND_INDIRECT_CALL 7
#define DOMINANT_SHARE 0.75 /* of the calls that a line makes */
/* A function of fewer bytes may run often in its copies and still get no sample. */
#define HELPER_BYTES 100
/* Fewer samples than these may be chance. */
#define MIN_COPY_SAMPLES 3
#define MIN_BODY_SAMPLES 10

struct writer {
	const struct advice *advice;
	struct advice recorded; /* has the recorded binary's inline paths, and borrows the rest */
	struct map helpers;	/* the set of small functions with a copy in one that is not cold */
	enum gcc_format format;
	struct buffer *out;
	struct strtab names; /* by index in the file */
	struct body_counts counts;
};

/* GCC cuts a name at its first dot, so such a one would stand for another function. */
static bool can_name(struct span name)
{
	return name.len > 0 && !memchr(name.ptr, '.', name.len);
}

/*
 * GCC's DWARF gives no mangled name to an inlined C++ function of internal linkage, so its copies
 * go by its identifier while its own body goes by its symbol. The body may never have run.
 */
static bool has_busy_copies(const struct advice *a, struct span name)
{
	size_t length = 0;

	if (!span_starts(name, SPAN("_Z")))
		return false;
	for (size_t i = 0; i < name.len; i++) {
		uint32_t copy;

		if (ascii_is_digit(name.ptr[i])) {
			length = MIN(length * 10 + (size_t)(name.ptr[i] - '0'), name.len);
			continue;
		}
		if (length == 0 || length > name.len - i)
			continue;
		copy = strtab_find(&a->code.names, (struct span){ name.ptr + i, length });
		if (copy != NO_ID && a->heat.at[copy] != HEAT_COLD)
			return true;
		i += length - 1;
		length = 0;
	}
	return false;
}

static bool is_cold(const struct advice *a, uint32_t function)
{
	return a->heat.at[function] == HEAT_COLD || !a->evidence.functions.at[function].ran;
}

static int find_helpers(struct writer *w, struct diag *diag)
{
	const struct code *code = &w->advice->code;

	for (size_t i = 0; i < code->copies.len; i++) {
		uint32_t host = pair_high(code->copies.at[i]),
			 callee = pair_low(code->copies.at[i]);

		if (code->functions.at[callee].bytes < HELPER_BYTES && !is_cold(w->advice, host) &&
		    map_put(&w->helpers, callee, 0, diag) < 0)
			return -1;
	}
	return 0;
}

/* GCC takes a function that is left out for unknown, and compiles it as usual. */
static bool is_listed(const struct writer *w, uint32_t function)
{
	const struct advice *a = w->advice;
	struct span name = strtab_get(&a->code.names, function);

	if (!can_name(name))
		return false;
	return !is_cold(a, function) ||
	       (a->heat.at[function] != HEAT_HOT && map_get(&w->helpers, function) == NO_ID &&
		!has_busy_copies(a, name));
}

static void add_word(struct writer *w, uint64_t word)
{
	buffer_add_le(w->out, word, 4);
}

static void add_count(struct writer *w, uint64_t count)
{
	buffer_add_le(w->out, count, 8);
}

/* GCC reads the highest count and the least hot one from it, so it states our limits. */
static void write_summary(struct writer *w)
{
	add_word(w, TAG_SUMMARY);
	for (int i = 0; i < 3; i++)
		add_count(w, count_of_rate(1)); /* the total, the highest, the most entries */
	add_count(w, w->advice->code.lines.len);
	add_count(w, w->advice->code.functions.len);
	add_count(w, 1); /* percentile */
	add_word(w, ALL_PER_MILLION);
	add_count(w, HOT_COUNT);
	add_count(w, w->advice->code.lines.len);
}

static void add_section(struct writer *w, uint32_t tag)
{
	add_word(w, tag);
	add_word(w, 0);
}

static void add_name(struct writer *w, struct span name)
{
	size_t unit = w->format == GCC_FORMAT_WORDS ? 4 : 1;
	size_t units = name.len / unit + 1;

	add_word(w, units);
	buffer_add(w->out, name);
	buffer_add_repeated(w->out, '\0', units * unit - name.len);
	if (w->format == GCC_FORMAT_SUMMARY)
		add_word(w, UINT32_MAX); /* in any source file */
}

static int write_names(struct writer *w, struct diag *diag)
{
	const struct strtab *all = &w->advice->code.names;
	uint32_t index;

	/* Index 0 is reserved. */
	if (strtab_add(&w->names, SPAN(""), &index, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < strtab_count(all); i++)
		if (can_name(strtab_get(all, i)) &&
		    strtab_add(&w->names, strtab_get(all, i), &index, diag) < 0)
			return -1;
	add_section(w, TAG_NAMES);
	if (w->format == GCC_FORMAT_SUMMARY)
		add_word(w, 0); /* source files */
	add_word(w, strtab_count(&w->names));
	for (uint32_t i = 0; i < strtab_count(&w->names); i++)
		add_name(w, strtab_get(&w->names, i));
	return 0;
}

static uint32_t index_of(const struct writer *w, uint32_t function)
{
	return strtab_find(&w->names, strtab_get(&w->advice->code.names, function));
}

static void open_body(struct writer *w, uint32_t function, size_t lines, size_t copies)
{
	add_word(w, index_of(w, function));
	add_word(w, lines);
	add_word(w, copies);
}

/* The function that gets most of the line's real calls, or NO_ID. Direct calls ignore it. */
static uint32_t dominant_target(const struct writer *w, const struct advice *a,
				const struct line_count *line)
{
	uint32_t best = NO_ID;
	double all = 0, most = 0;

	for (size_t i = line->first_call; i < line->end_call; i++) {
		const struct call_count *call = &w->counts.calls.at[i];
		const struct call_path *path = &a->paths.all.at[call->path];

		if (path->was_inlined)
			continue;
		all += (double)call->entries;
		if ((double)call->entries > most && path->total >= MIN_COPY_SAMPLES &&
		    counts_can_name(a, call->path, can_name)) {
			most = (double)call->entries;
			best = path->function;
		}
	}
	return most >= DOMINANT_SHARE * all ? best : NO_ID;
}

static void write_line(struct writer *w, const struct advice *a, const struct line_count *line)
{
	/* GCC 11 stores a target in another layout than the one that it then reads. */
	uint32_t target = w->format == GCC_FORMAT_WORDS ? NO_ID : dominant_target(w, a, line);
	uint64_t count = line->count ? MAX(line->count, HOT_COUNT) : 0;

	add_word(w, line->place);
	add_word(w, target != NO_ID);
	add_count(w, count);
	if (target == NO_ID)
		return;
	add_word(w, KIND_INDIRECT_CALL);
	add_count(w, index_of(w, target));
	add_count(w, count);
}

static int write_body(struct writer *w, const struct advice *a, uint32_t id, struct diag *diag)
{
	size_t copies = 0;

	if (counts_of_body(&w->counts, a, id, diag) < 0)
		return -1;
	for (size_t i = 0; i < w->counts.calls.len; i++)
		copies += counts_is_nested(a, w->counts.calls.at[i].path, can_name);
	open_body(w, a->paths.all.at[id].function, w->counts.lines.len, copies);
	for (size_t i = 0; i < w->counts.lines.len; i++)
		write_line(w, a, &w->counts.lines.at[i]);
	return 0;
}

/* Each round goes one call deeper. */
static int weigh_as_recorded(struct advice *a, struct diag *diag)
{
	for (uint32_t depth = 0; paths_weigh(&a->paths, &a->evidence, diag) == 0; depth++) {
		if (depth == a->policy.context)
			return paths_weigh_lines(&a->paths, &a->evidence, diag);
		for (size_t i = 0; i < a->paths.all.len; i++) {
			struct call_path *call = &a->paths.all.at[i];

			call->inlined = call->was_inlined && call->function != NO_ID &&
					call->total >= MIN_COPY_SAMPLES;
		}
	}
	return -1;
}

/*
 * GCC may refuse a call that it did not inline before, as it does for `noinline`. So a body that
 * has lost most of its samples to such calls is described as it was recorded.
 */
static const struct advice *advice_for_body(const struct writer *w, uint32_t function)
{
	double had = w->recorded.paths.all.at[function].total;
	double left = w->advice->paths.all.at[function].total;

	return had > 2 * left + MIN_BODY_SAMPLES ? &w->recorded : w->advice;
}

static int write_function(struct writer *w, uint32_t function, struct diag *diag)
{
	const struct advice *a = advice_for_body(w, function);
	/* 0 gives smaller code, but GCC 16 does not tell it from a function that is left out. */
	uint64_t cold_count = w->format == GCC_FORMAT_SUMMARY;
	size_t depth = 0;

	add_count(w, is_cold(a, function) ? cold_count
					  : MAX(count_of_entries(a, function), HOT_COUNT));
	if (w->format == GCC_FORMAT_SUMMARY)
		add_count(w, 0); /* when it first ran */
	if (is_cold(a, function)) {
		open_body(w, function, 0, 0);
		return 0;
	}
	for (uint32_t id = function; id != NO_ID; id = counts_next_body(a, id, can_name, &depth)) {
		if (id != function)
			add_word(w, a->code.lines.at[a->paths.all.at[id].site].place);
		if (write_body(w, a, id, diag) < 0)
			return -1;
	}
	return 0;
}

static int write_functions(struct writer *w, struct diag *diag)
{
	size_t count = w->advice->code.functions.len, listed = 0;

	for (uint32_t i = 0; i < count; i++)
		listed += is_listed(w, i);
	add_section(w, TAG_FUNCTIONS);
	add_word(w, listed);
	for (uint32_t i = 0; i < count; i++)
		if (is_listed(w, i) && write_function(w, i, diag) < 0)
			return -1;
	return 0;
}

int gcc_profile_write(const struct advice *advice, enum gcc_format format, struct buffer *out,
		      struct diag *diag)
{
	struct writer w = { .advice = advice, .recorded = *advice, .format = format, .out = out };
	bool failed;

	w.recorded.paths = (struct call_paths){ 0 };
	add_word(&w, MAGIC);
	add_word(&w, format);
	add_word(&w, 0);
	if (format == GCC_FORMAT_SUMMARY)
		write_summary(&w);
	failed = weigh_as_recorded(&w.recorded, diag) < 0 || find_helpers(&w, diag) < 0 ||
		 write_names(&w, diag) < 0 || write_functions(&w, diag) < 0;
	add_section(&w, TAG_MODULES);
	add_word(&w, 0);
	paths_free(&w.recorded.paths);
	map_free(&w.helpers);
	strtab_free(&w.names);
	counts_free(&w.counts);
	return failed ? -1 : buffer_check(out, diag);
}
