/*
 * What `perf stat -x SEPARATOR` writes. The fields of a line are
 * [TIME] [CPU [CPU COUNT]] VALUE UNIT EVENT [VARIANCE%] RUN-TIME PERCENTAGE [METRIC UNIT].
 */
#include <ctype.h>

#include "base/strtab.h"
#include "formats/results/feed.h"

enum { MAX_FIELDS = 32, MAX_PREFIX = 3, MAX_SEPARATOR = 4, SEPARATOR_REACH = 40, MAX_NOISE = 200 };

struct counter {
	struct span place, value, unit, event;
	bool averaged;
	bool torn;    /* a decimal comma was taken for the separator */
	bool resaved; /* its numbers are not as perf writes them, but as a spreadsheet does */
	double share;
};

static struct span unquote(struct span field)
{
	if (field.len >= 2 && field.ptr[0] == '"' && span_ends(field, SPAN("\"")))
		return (struct span){ field.ptr + 1, field.len - 2 };
	return field;
}

static size_t split(struct span line, struct span separator, struct span *fields)
{
	size_t count = 0;

	while (line.len > 0 && line.ptr[0] == ' ')
		line = span_from(line, 1);
	while (count < MAX_FIELDS) {
		/* The separator may be the space in <not counted>. */
		size_t from = span_starts(line, SPAN("<not ")) ? strlen("<not ") : 0;
		const char *end =
			memmem(line.ptr + from, line.len - from, separator.ptr, separator.len);

		fields[count++] = unquote(span_trim(end ? span_head(line, end - line.ptr) : line));
		if (!end)
			break;
		line = span_from(line, end - line.ptr + separator.len);
	}
	return count;
}

/* perf writes the locale's decimal mark, and here never groups digits. */
static bool parse_number(struct span text, double *out)
{
	return decimal_parse(text, '.', out) || decimal_parse(text, ',', out);
}

static bool is_value(struct span text)
{
	double value;

	return parse_number(text, &value) || span_starts(text, SPAN("<not "));
}

static bool starts_with_letter(struct span text)
{
	return text.len > 0 && isalpha((unsigned char)text.ptr[0]);
}

/* Finds the run time and the percentage, before which the event, separators and all, ends. */
static bool parse_event(const struct span *fields, size_t count, struct counter *out)
{
	uint64_t whole;
	double run_time;

	for (size_t i = 1; i + 1 < count; i++) {
		struct span next = fields[i + 1], last;

		if (!parse_number(fields[i], &run_time) || !parse_number(next, &out->share))
			continue;
		out->torn = span_equal(next, SPAN("100")) && i + 2 < count &&
			    span_equal(fields[i + 2], SPAN("00"));
		out->resaved =
			!span_to_u64(fields[i], &whole) ||
			(!out->torn && (next.len < 4 || ascii_is_digit(next.ptr[next.len - 3])));
		/* Another whole percentage may be half of a torn one. */
		if (out->share != 100 && span_to_u64(next, &whole))
			continue;
		out->averaged = i > 1 && span_ends(fields[i - 1], SPAN("%"));
		last = fields[i - 1 - out->averaged];
		/* A run time with grouped digits is not the end of the event's name. */
		if (!out->torn && i - out->averaged > 1 && last.len > 0 &&
		    ascii_is_digit(last.ptr[0]))
			return false;
		out->event = span_head(fields[0], last.ptr + last.len - fields[0].ptr);
		return true;
	}
	return false;
}

static bool parse_counter(struct span line, struct span separator, struct counter *out)
{
	struct span fields[MAX_FIELDS];
	size_t count = split(line, separator, fields);

	out->place = SPAN("");
	for (size_t i = 0; i <= MAX_PREFIX && i + 2 < count; i++) {
		out->value = fields[i];
		out->unit = fields[i + 1];
		if (is_value(fields[i]) && (out->unit.len == 0 || starts_with_letter(out->unit)) &&
		    fields[i + 2].len > 0 && !is_value(fields[i + 2]) &&
		    parse_event(fields + i + 2, count - i - 2, out))
			return true;
		if (!is_value(fields[i]))
			out->place = fields[i];
	}
	return false;
}

static bool is_surely_counter(const struct counter *c)
{
	if (!starts_with_letter(c->event))
		return false;
	if (c->resaved)
		return c->share == 100 && (c->unit.len == 0 || span_equal(c->unit, SPAN("msec")));
	return c->unit.len == 0 || units_per_second(c->unit) > 0 || span_ends(c->event, SPAN("/"));
}

/* The separator of the first line that is surely perf's, or an empty span. */
static struct span find_separator(struct span content)
{
	struct counter counter;
	struct span line;

	for (int n = 0; n < MAX_NOISE && next_line(&content, &line); n++)
		for (size_t at = 1; at < MIN(line.len, SEPARATOR_REACH); at++)
			for (size_t len = 1; len <= MAX_SEPARATOR && at + len < line.len; len++) {
				struct span separator = { line.ptr + at, len };

				if (isalnum((unsigned char)separator.ptr[len - 1]) ||
				    separator.ptr[len - 1] == '"')
					break;
				if (parse_counter(line, separator, &counter) &&
				    is_surely_counter(&counter))
					return separator;
			}
	return SPAN("");
}

static void set_unit(struct buffer *out, const struct counter *counter)
{
	static const char *const clocks[][2] = {
		{ "duration_time", "" },
		{ "user_time", "user-" },
		{ "system_time", "sys-" },
	};
	struct span unit = units_per_second(counter->unit) > 0 ? SPAN("sec") : counter->unit;
	struct span event = counter->event, modifiers;

	span_cut(counter->event, ':', &event, &modifiers);
	out->len = 0;
	for (size_t i = 0; i < COUNT_OF(clocks); i++)
		if (span_equal(event, span_of(clocks[i][0])) && span_equal(unit, SPAN("sec"))) {
			buffer_printf(out, "%ssec/op", clocks[i][1]);
			return;
		}
	buffer_printf(out, "%.*s%s%.*s/op", SPAN_SHOWN(counter->event), unit.len > 0 ? "-" : "",
		      SPAN_SHOWN(unit));
}

/* `warned` holds the events that had no value, and "" once the means have been mentioned. */
static int read_counter(struct result_feed *feed, const struct counter *counter,
			struct strtab *warned)
{
	double value, per_second = units_per_second(counter->unit);
	bool counted = parse_number(counter->value, &value);
	uint32_t id;
	int first = 0;

	if (!counted || counter->averaged)
		first = strtab_add(warned, counted ? SPAN("") : counter->event, &id, feed->diag);
	if (first > 0 && counted)
		diag_warn(feed->diag,
			  "%s: perf stat -r keeps only a mean, which is one sample; "
			  "for more, repeat perf stat --append",
			  feed->file);
	if (first > 0 && !counted)
		diag_warn(feed->diag, "%s: %.*s is left out where it reads %.*s", feed->file,
			  SPAN_SHOWN(counter->event), SPAN_SHOWN(counter->value));
	if (first < 0 || !counted)
		return MIN(first, 0);
	feed->name.len = 0;
	buffer_printf(&feed->name, "perf-stat%s%.*s", counter->place.len > 0 ? "/on=" : "",
		      SPAN_SHOWN(counter->place));
	set_unit(&feed->unit, counter);
	return feed_add(feed, per_second > 0 ? value / per_second : value,
			buffer_span(&feed->unit));
}

/* A further ratio of the counter above has a line of its own, with the first fields empty. */
static bool is_metric(struct span line, struct span separator)
{
	struct span fields[MAX_FIELDS];
	size_t count = split(line, separator, fields), empty = 0;

	for (size_t i = 0; i < count && empty < 3; i++)
		empty = fields[i].len == 0 ? empty + 1 : 0;
	return empty == 3 || span_starts(line, SPAN("    "));
}

static int read_content(struct result_feed *feed, struct span content)
{
	struct span separator = find_separator(content), line;
	struct strtab warned = { 0 };
	struct counter counter;
	int rc = separator.len > 0 ? 0 : diag_set(feed->diag, "not the output of perf stat -x");

	for (uint64_t n = 1; rc == 0 && next_line(&content, &line); n++) {
		if (span_trim(line).len == 0 || line.ptr[0] == '#')
			continue;
		if (parse_counter(line, separator, &counter))
			rc = counter.torn ? diag_line(feed->diag, feed->file, n,
						      "commas are both separator and decimal mark; "
						      "run perf stat with -x';' or LC_ALL=C")
					  : read_counter(feed, &counter, &warned);
		else if (!is_metric(line, separator))
			feed_skip_line(feed, n, "it is not a counter of perf stat", line);
	}
	strtab_free(&warned);
	return rc;
}

static bool recognise(struct span head)
{
	return find_separator(head).len > 0;
}

const struct format perf_stat_format = {
	.name = "perf-stat",
	.recognise = recognise,
	.read_results = read_content,
};
