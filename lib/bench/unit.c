#include "bench/unit.h"

#include <strings.h>

#include "base/util.h"

static const struct {
	const char *names; /* with spaces between */
	double per_second;
} times[] = {
	{ "s sec seconds", 1 },
	{ "ms msec milliseconds", 1e3 },
	{ "us µs μs usec microseconds", 1e6 }, /* with the micro sign, and with mu */
	{ "ns nsec nanoseconds", 1e9 },
};

/* Steps through the words of a unit, which are parted by "/", "*" and "-". */
struct words {
	struct span rest, word;
	struct span separator; /* before the word */
	bool denominator;
};

static bool is_separator(char c)
{
	return c == '/' || c == '*' || c == '-';
}

static bool next_word(struct words *w)
{
	size_t start = 0, end;

	if (w->rest.len == 0)
		return false;
	for (; start < w->rest.len && is_separator(w->rest.ptr[start]); start++)
		if (w->rest.ptr[start] != '-')
			w->denominator = w->rest.ptr[start] == '/';
	for (end = start; end < w->rest.len && !is_separator(w->rest.ptr[end]);)
		end++;
	w->separator = span_head(w->rest, start);
	w->word = span_from(span_head(w->rest, end), start);
	w->rest = span_from(w->rest, end);
	return true;
}

double unit_tidy(struct span unit, struct buffer *out)
{
	double factor = 1;

	for (struct words w = { .rest = unit }; next_word(&w);) {
		buffer_add(out, w.separator);
		if (!w.denominator && span_equal(w.word, SPAN("ns"))) {
			buffer_add(out, SPAN("sec"));
			factor /= 1e9;
		} else if (!w.denominator && span_equal(w.word, SPAN("MB"))) {
			buffer_add(out, SPAN("B"));
			factor *= 1e6;
		} else {
			buffer_add(out, w.word);
		}
	}
	return factor;
}

double units_per_second(struct span unit)
{
	for (size_t i = 0; unit.len > 0 && i < COUNT_OF(times); i++)
		for (struct span rest = span_of(times[i].names), name;
		     span_next(&rest, ' ', &name);)
			if (name.len == unit.len && strncasecmp(name.ptr, unit.ptr, unit.len) == 0)
				return times[i].per_second;
	return 0;
}

enum side { ABOVE, BELOW };

/* Whether one of the words in `list`, which spaces part, is on that side of the fraction. */
static bool has_word(struct span unit, enum side side, const char *list)
{
	for (struct words w = { .rest = unit }; next_word(&w);)
		for (struct span rest = span_of(list), word; span_next(&rest, ' ', &word);)
			if (w.denominator == (side == BELOW) && span_equal(w.word, word))
				return true;
	return false;
}

bool unit_is_binary(struct span unit)
{
	return has_word(unit, ABOVE, "B MB bytes");
}

static bool has_time(struct span unit, enum side side)
{
	for (size_t i = 0; i < COUNT_OF(times); i++)
		if (has_word(unit, side, times[i].names))
			return true;
	/* It is not among the times, since as the title of a column it follows "first". */
	return has_word(unit, side, "second");
}

enum direction unit_direction(struct span unit)
{
	if (has_time(unit, ABOVE))
		return BETTER_LOWER;
	if (has_time(unit, BELOW))
		return BETTER_HIGHER;
	if (has_word(unit, BELOW, "op") || unit_is_binary(unit))
		return BETTER_LOWER;
	return BETTER_UNKNOWN;
}
