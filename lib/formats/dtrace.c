/* DTrace aggregations: indented frames such as "unix`trap+0x2c7", leaf first, and then a count. */
#include "formats/text_stacks.h"

#include "symbol/tidy.h"

struct dtrace_reader {
	struct text_stacks text;
	bool past_header;
};

static struct span take_word(struct span *text)
{
	struct span word = SPAN("");

	*text = span_trim(*text);
	span_next(text, ' ', &word);
	return word;
}

static bool is_number(struct span text)
{
	return span_is_digits(span_from(text, span_starts(text, SPAN("-"))));
}

/* Keys that come after the stack share the line of the count, which is padded. */
static bool split_count(struct span text, struct span *key, struct span *count)
{
	*key = SPAN("");
	*count = text;
	if (!ascii_is_digit(text.ptr[text.len - 1]))
		return false;
	return (!span_cut_last(text, ' ', key, count) || span_ends(*key, SPAN(" "))) &&
	       is_number(*count);
}

static bool is_surely_frame(struct span text)
{
	struct span word = take_word(&text);

	return span_contains(word, SPAN("`")) || (span_starts(word, SPAN("0x")) && text.len == 0);
}

static bool is_heading(struct span text)
{
	return span_starts(text, SPAN("CPU ")) && span_ends(text, SPAN("FUNCTION:NAME"));
}

/* What dtrace itself prints between stacks, such as "0  64091  :tick-60s". */
static bool is_chatter(struct span text)
{
	if (span_starts(text, SPAN("^C")))
		text = span_trim(span_from(text, 2));
	if (text.len == 0 || is_heading(text) || span_starts(text, SPAN("dtrace: ")))
		return true;
	if (!ascii_is_digit(text.ptr[0]))
		return false;
	struct span cpu = take_word(&text), id = take_word(&text);

	return is_number(cpu) && is_number(id) && span_contains(take_word(&text), SPAN(":"));
}

static bool recognise(struct span head)
{
	struct span line, key, count;
	bool in_stack = false;

	while (text_next_line(&head, &line)) {
		struct span text = span_trim(line);

		if (is_heading(text))
			return true;
		if (text.len == 0)
			continue;
		if (!ascii_is_blank(line.ptr[0]))
			in_stack = false;
		else if (!split_count(text, &key, &count))
			in_stack |= is_surely_frame(text);
		else if (in_stack)
			return true;
	}
	return false;
}

/* Java helpers print the methods inlined into a frame as "outer->inner". */
static struct span take_method(struct span *chain)
{
	const char *arrow = span_find(*chain, SPAN("->"));
	struct span method = span_head(*chain, arrow ? (size_t)(arrow - chain->ptr) : chain->len);

	if (!arrow || span_ends(method, SPAN("operator")) || span_ends(method, SPAN(" ")))
		method = *chain;
	*chain = span_from(*chain, MIN(method.len + 2, chain->len));
	return method;
}

/* The leaf never keeps its offset, which would split it by instruction. */
static int read_frame(struct text_stacks *t, struct span text, struct diag *diag)
{
	bool keep_offset = t->options->offsets == OFFSETS_KEPT && t->frames.len > 0;
	struct span symbol = tidy_drop_offset(text), offset = span_from(text, symbol.len);
	struct text_frame frame = { 0 };
	size_t first = t->frames.len;

	if (span_cut(symbol, '`', &frame.module, &symbol))
		buffer_add(&t->name, span_head(text, frame.module.len + 1));
	do {
		text_stacks_add_symbol(t, take_method(&symbol));
		if (keep_offset && symbol.len == 0)
			buffer_add(&t->name, offset);
		if (text_stacks_push(t, frame, diag) < 0)
			return -1;
		frame = (struct text_frame){ .kind = MODULE_JIT, .flags = FRAME_INLINED };
	} while (symbol.len > 0);
	text_stacks_reverse(t, first);
	return 0;
}

static bool takes_frames(const struct text_stacks *t)
{
	return ((const struct dtrace_reader *)t)->past_header &&
	       (t->options->offsets != OFFSETS_KEPT || t->frames.len > 0);
}

/* A function has many lines, which differ only in an offset that is dropped. */
static struct span key_of(const struct text_stacks *t, struct span line)
{
	struct span text = span_head(line, line.len - 1 - span_ends(line, SPAN("\r\n")));
	struct span key = tidy_drop_offset(text);

	if (t->options->offsets == OFFSETS_KEPT || key.len == text.len ||
	    ascii_is_blank(key.ptr[key.len - 1]))
		return line;
	return key;
}

static int end_stack(struct text_stacks *t, struct span key, struct span digits, struct diag *diag)
{
	int64_t count;
	int rc;

	if (key.len > 0 && read_frame(t, key, diag) < 0)
		return -1;
	text_stacks_reverse(t, 0);
	rc = span_to_i64(digits, &count)
		     ? text_stacks_count(t, count, diag)
		     : bad_line(&t->bad, diag, "the count does not fit in 64 bits");
	t->frames.len = 0;
	return rc;
}

static int read_line(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct dtrace_reader *r = (struct dtrace_reader *)t;
	struct span text = span_trim(line), key, count;

	if (span_starts(text, SPAN("dtrace: ")) && span_contains(text, SPAN(" drop")))
		diag_warn(diag, "%s: %.*s", t->bad.in->name, SPAN_SHOWN(text));
	r->past_header = r->past_header || text.len == 0 || is_surely_frame(text);
	if (!r->past_header || is_chatter(text))
		return 0;
	if (split_count(text, &key, &count))
		return end_stack(t, span_trim(key), count, diag);
	if (!ascii_is_blank(line.ptr[0]) && !is_surely_frame(text))
		return bad_line(&t->bad, diag, "neither an indented frame nor a count: '%.*s'",
				SPAN_SHOWN(text));
	return read_frame(t, text, diag) < 0 ? -1 : TEXT_FRAME_LINE;
}

static int finish(struct text_stacks *t, struct diag *diag)
{
	if (t->frames.len > 0)
		return bad_line(&t->bad, diag, "cut short: the last stack has no count");
	return 0;
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	static const struct text_syntax syntax = { read_line, finish, takes_frames, key_of };
	struct dtrace_reader r = { 0 };

	return text_stacks_read(&r.text, &syntax, in, options, sink, diag);
}

const struct format dtrace_format = {
	.name = "dtrace",
	.recognise = recognise,
	.read_samples = read_samples,
};
