/*
 * gdb backtraces: "#1  0x00401136 in name (a=1) at file.c:7", leaf first, among whatever else gdb
 * printed. Each is one sample.
 */
#include "formats/text_stacks.h"

struct gdb_reader {
	struct text_stacks text;
	struct buffer pending; /* the last frame after its number; gdb may wrap it over lines */
	uint64_t pending_line;
	bool may_continue;
	uint64_t next_number;
	bool is_announcement; /* the next frame is the one shown on loading a core */
};

static bool split_number(struct span line, uint64_t *number, struct span *rest)
{
	struct span digits;

	line = span_trim(line);
	if (!span_starts(line, SPAN("#")) || !span_cut(span_from(line, 1), ' ', &digits, rest))
		return false;
	*rest = span_trim(*rest);
	return span_to_u64(digits, number);
}

static bool drop_address(struct span *text)
{
	struct span address, rest;

	if (!span_starts(*text, SPAN("0x")) || !span_cut(*text, ' ', &address, &rest) ||
	    !span_starts(rest, SPAN("in ")))
		return false;
	*text = span_from(rest, 3);
	return true;
}

/* Names hold parentheses too, but only arguments are named, or end the frame when empty. */
static bool starts_arguments(struct span text)
{
	if (span_equal(text, SPAN(")")) || span_starts(text, SPAN(") at ")) ||
	    span_starts(text, SPAN(") from ")) || span_starts(text, SPAN("...)")))
		return true;
	for (size_t i = 0; i < text.len && !strchr(" ,()<>*&", text.ptr[i]); i++)
		if (text.ptr[i] == '=')
			return true;
	return false;
}

/* Arguments may quote anything, so the search is from the end. */
static void find_place(struct span text, struct text_frame *frame)
{
	for (struct span before = text, rest; span_cut_last(before, ')', &before, &rest);) {
		rest = span_from(text, before.len + 1);
		if (span_starts(rest, SPAN(" at "))) {
			text_frame_locate(frame, span_from(rest, 4));
			return;
		}
		if (span_starts(rest, SPAN(" from "))) {
			if (!span_ends(rest, SPAN(")")))
				frame->module = span_from(rest, 6);
			return;
		}
	}
}

static bool split_frame(struct span text, struct span *symbol, struct text_frame *frame)
{
	drop_address(&text);
	*symbol = text;
	for (struct span before, rest = text; span_cut(rest, '(', &before, &rest);) {
		struct span name = span_head(text, text.len - rest.len - 1);

		if (name.len > 1 && span_ends(name, SPAN(" ")) && starts_arguments(rest)) {
			*symbol = span_head(name, name.len - 1);
			find_place(span_from(text, symbol->len), frame);
			return true;
		}
	}
	/* Such as "<signal handler called>". */
	return span_starts(text, SPAN("<")) && span_ends(text, SPAN(">"));
}

static bool recognise(struct span head)
{
	struct span line, text, symbol;
	struct text_frame frame;
	uint64_t number;

	while (text_next_line(&head, &line))
		if (split_number(line, &number, &text) &&
		    (drop_address(&text) || span_starts(text, SPAN("\033[")) ||
		     span_ends(text, SPAN(" (")) || split_frame(text, &symbol, &frame)))
			return true;
	return false;
}

static int push_pending(struct gdb_reader *r, bool caller_has_address, struct diag *diag)
{
	struct text_stacks *t = &r->text;
	struct span text = buffer_span(&r->pending), symbol;
	struct text_frame frame = { 0 };

	if (buffer_check(&r->pending, diag) < 0)
		return -1;
	if (text.len == 0)
		return 0;
	r->pending.len = 0;
	if (!split_frame(text, &symbol, &frame))
		return bad_line_at(&t->bad, r->pending_line, diag,
				   "the frame has no argument list: '%.*s'", SPAN_SHOWN(text));
	if (!caller_has_address && frame.line != 0)
		frame.flags = FRAME_INLINED;
	if (!span_equal(symbol, SPAN("??")))
		text_stacks_add_symbol(t, symbol);
	else if (frame.module.len == 0)
		buffer_add(&t->name, SPAN("[unknown]"));
	return text_stacks_push(t, frame, diag);
}

static int end_stack(struct text_stacks *t, struct diag *diag)
{
	int rc = push_pending((struct gdb_reader *)t, true, diag);

	text_stacks_reverse(t, 0);
	if (rc == 0 && t->frames.len > 0)
		rc = text_stacks_count(t, 1, diag);
	t->frames.len = 0;
	return rc;
}

/* gdb prints no address for a frame into which the one before it was inlined. */
static int start_frame(struct gdb_reader *r, uint64_t number, struct span text, struct diag *diag)
{
	bool has_address = span_starts(text, SPAN("0x")) || span_starts(text, SPAN("<signal "));
	uint64_t expected = r->next_number;

	if ((number == 0 ? end_stack(&r->text, diag) : push_pending(r, has_address, diag)) < 0)
		return -1;
	r->next_number = number + 1;
	if (number != 0 && number != expected)
		return bad_line(&r->text.bad, diag, "frame #%" PRIu64 " where #%" PRIu64 " was due",
				number, expected);
	buffer_add(&r->pending, text);
	r->pending_line = r->text.bad.in->line;
	r->may_continue = true;
	return buffer_check(&r->pending, diag);
}

static int read_line(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct gdb_reader *r = (struct gdb_reader *)t;
	bool may_continue = r->may_continue;
	struct span text;
	uint64_t number;

	r->may_continue = false;
	if (split_number(line, &number, &text)) {
		if (!r->is_announcement)
			return start_frame(r, number, text, diag);
		r->is_announcement = false;
	} else if (may_continue && span_starts(line, SPAN("   ")) &&
		   !span_starts(line, SPAN("     "))) {
		/* The locals of "bt full" are indented further. */
		if (vec_last(&r->pending) != '(')
			buffer_add_char(&r->pending, ' ');
		buffer_add(&r->pending, span_trim(line));
		r->may_continue = true;
	} else if (span_starts(line, SPAN("Core was generated by "))) {
		r->is_announcement = true;
	} else if (span_starts(line, SPAN("Thread ")) || span_starts(line, SPAN("(gdb) "))) {
		r->is_announcement = false;
	} else if (span_starts(line, SPAN("Backtrace stopped")) ||
		   span_starts(line, SPAN("(More stack frames"))) {
		t->cut_short++;
	}
	return buffer_check(&r->pending, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	static const struct text_syntax syntax = { .read_line = read_line, .finish = end_stack };
	struct gdb_reader r = { 0 };
	int rc = text_stacks_read(&r.text, &syntax, in, options, sink, diag);

	buffer_free(&r.pending);
	return rc;
}

const struct format gdb_format = {
	.name = "gdb",
	.recognise = recognise,
	.read_samples = read_samples,
};
