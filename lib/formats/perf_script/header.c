#include "formats/perf_script/header.h"

#include "base/util.h"
#include "formats/perf_script/frame.h"

enum {
	KERNEL_COMMAND_MAX = 15,
	COMMAND_MAX = 256, /* for text that did not come straight from the kernel */
	ID_WIDTH = 5,
	PERIOD_WIDTH = 10,
};

/* A thread that has gone is -1. */
static bool parse_id(struct span text, int32_t *id)
{
	int64_t value;

	if (!span_to_i64(text, &value) || value < -1 || value > INT32_MAX)
		return false;
	*id = (int32_t)value;
	return true;
}

static bool parse_ids(struct span text, struct script_header *h)
{
	struct span pid = SPAN("0"), tid = text;
	int32_t ids[2];

	/* An unknown process is 0, which beside thread 0 would read as the idle task's own id. */
	if (!span_cut(text, '/', &pid, &tid) && span_equal(tid, SPAN("0")))
		pid = SPAN("-1");
	if (!parse_id(pid, &ids[0]) || !parse_id(tid, &ids[1]))
		return false;
	h->pid = ids[0];
	h->tid = ids[1];
	return true;
}

static bool is_cpu(struct span text)
{
	return text.len > 2 && text.ptr[0] == '[' && span_ends(text, SPAN("]")) &&
	       span_is_digits((struct span){ text.ptr + 1, text.len - 2 });
}

static bool consists_of(struct span text, const char *bytes)
{
	for (size_t i = 0; i < text.len; i++)
		if (!text.ptr[i] || !strchr(bytes, text.ptr[i]))
			return false;
	return text.len > 0;
}

static bool is_date(struct span text)
{
	return text.len == 10 && text.ptr[4] == '-' && consists_of(text, "0123456789-");
}

static bool is_time(struct span text)
{
	struct span seconds, fraction;

	return span_ends(text, SPAN(":")) &&
	       span_cut(span_head(text, text.len - 1), '.', &seconds, &fraction) &&
	       span_is_digits(seconds) && span_is_digits(fraction);
}

static bool is_event(struct span text)
{
	return text.len > 1 && span_ends(text, SPAN(":")) && !is_time(text);
}

static bool is_period(struct script_word word, bool after_time, int64_t *period)
{
	struct span next = script_word(word.rest).text;

	if (!span_is_digits(word.text))
		return false;
	/* Otherwise it is an id, or an address that happens to hold no letter. */
	if (word.width != MAX(word.text.len, PERIOD_WIDTH) &&
	    !(is_event(next) && (after_time || word.width > PERIOD_WIDTH)) &&
	    !(word.width > PERIOD_WIDTH && word.width < SCRIPT_ADDRESS_WIDTH))
		return false;
	if (span_to_i64(word.text, period))
		return true;
	if (is_event(next))
		*period = -1;
	return is_event(next);
}

static struct script_word take(struct script_header *h, unsigned field, struct script_word word)
{
	h->fields |= field;
	h->rest = word.rest;
	return script_word(word.rest);
}

static void parse_fields(struct span text, bool begins_line, bool expect_ids,
			 struct script_header *h)
{
	struct script_word word = script_word(text);

	/* No separator comes before the first field of a line. */
	word.width += begins_line && word.text.ptr > text.ptr;
	*h = (struct script_header){ .event = SPAN(""), .rest = text, .period = 1 };
	if ((word.width < PERIOD_WIDTH || span_contains(word.text, SPAN("/")) ||
	     is_time(script_word(word.rest).text)) &&
	    (expect_ids || word.width >= ID_WIDTH) && parse_ids(word.text, h))
		word = take(h, SCRIPT_IDS, word);
	if (is_cpu(word.text))
		word = take(h, SCRIPT_CPU, word);
	if (word.text.len <= 3 && consists_of(word.text, "KUHGgMESp") &&
	    span_starts(word.rest, SPAN("  ")))
		word = take(h, SCRIPT_MODE, word);
	if (is_date(word.text))
		word = take(h, 0, script_word(word.rest));
	if (is_time(word.text))
		word = take(h, SCRIPT_TIME, word);
	if (span_starts(word.text, SPAN("PERF_RECORD_"))) {
		h->fields |= SCRIPT_RECORD;
		return;
	}
	if (is_period(word, h->fields & SCRIPT_TIME, &h->period))
		word = take(h, SCRIPT_PERIOD, word);
	if (is_event(word.text)) {
		h->event = span_head(word.text, word.text.len - 1);
		h->event_width = word.width;
		take(h, SCRIPT_EVENT, word);
	}
}

/* 0 for a reading that leaves text unexplained. Only an event is followed by free text. */
static int score(const struct script_header *h)
{
	struct script_word next = script_word(h->rest);

	if (!(h->fields & (SCRIPT_TIME | SCRIPT_EVENT | SCRIPT_RECORD)) && next.text.len > 0 &&
	    !script_is_padded_address(next))
		return 0;
	return 1 + __builtin_popcount(h->fields) + !!(h->fields & (SCRIPT_TIME | SCRIPT_RECORD));
}

void script_header_parse(struct span line, bool expect_ids, struct script_header *out)
{
	struct span rest = line;
	int best = 0;

	*out = (struct script_header){
		.command = span_trim(line), .event = SPAN(""), .rest = SPAN(""), .period = 1
	};
	for (;;) {
		struct span command = span_trim(span_head(line, line.len - rest.len));
		bool is_long = command.len > KERNEL_COMMAND_MAX;
		struct script_word word = script_word(rest);
		struct script_header h;

		if (command.len > COMMAND_MAX || (is_long && best > 0))
			return;
		parse_fields(rest, rest.ptr == line.ptr, expect_ids, &h);
		h.command = command;
		/* Of two equal readings the later is right if the command mimics the fields. */
		if (score(&h) > best || (score(&h) == best && (h.fields & SCRIPT_EVENT))) {
			best = score(&h);
			*out = h;
		}
		if (word.text.len == 0)
			return;
		rest = word.rest;
	}
}

static const char *skip_back(const char *start, const char *at, char low, char high)
{
	while (at > start && at[-1] >= low && at[-1] <= high)
		at--;
	return at;
}

/* Splits the line around a time with at least the six decimals that perf prints. */
static bool cut_time(struct span line, struct span *before, struct span *after)
{
	for (*after = line; span_cut(*after, ':', before, after);) {
		const char *colon = after->ptr - 1, *at = skip_back(line.ptr, colon, '0', '9');

		if (colon - at < 6 || at == line.ptr || at[-1] != '.')
			continue;
		at = skip_back(line.ptr, skip_back(line.ptr, at - 1, '0', '9'), ' ', ' ');
		*before = span_head(line, (size_t)(at - line.ptr));
		return true;
	}
	return false;
}

bool script_header_shape(struct span line, struct buffer *shape, int64_t *period, struct span *rest)
{
	struct span before, after;
	struct script_word word;

	if (!cut_time(line, &before, &after))
		return false;
	shape->len = 0;
	buffer_add(shape, before);
	buffer_add_char(shape, '\n');
	word = script_word(after);
	*period = 1;
	if (word.text.len > 0 && ascii_is_digit(word.text.ptr[0]) &&
	    is_period(word, true, period)) {
		buffer_add_char(shape, '\n');
		after = word.rest;
		word = script_word(after);
	}
	*rest = is_event(word.text) ? word.rest : after;
	buffer_add(shape, span_head(after, after.len - rest->len));
	return !shape->failed && !span_starts(word.text, SPAN("PERF_RECORD_"));
}
