/*
 * The call graph of macOS sample: "+ ! 825 main  (in rg) + 41  [0x10384b549]  main.c:7", root
 * first, two columns a level. A line's count includes those of the lines below it.
 */
#include "formats/text_stacks.h"

#include "base/simd.h"

#define MARGIN 4

struct sample_reader {
	struct text_stacks text;
	bool in_graph, saw_graph;
	i64_vec own_counts; /* by frame: what its callees have not yet taken */
	uint64_t waiting;
};

static bool starts_graph(struct span line)
{
	return span_equal(span_trim(line), SPAN("Call graph:"));
}

static bool recognise(struct span head)
{
	struct span line;

	while (text_next_line(&head, &line))
		if (starts_graph(line) || (span_starts(line, SPAN("Analysis of sampling ")) &&
					   span_contains(line, SPAN(" millisecond"))))
			return true;
	return false;
}

/* sample takes every thread, on a processor or not. In these calls it is not. */
static bool is_waiting(const struct profile *p, uint32_t frame)
{
	static const char *const calls[] = {
		"__psynch_cvwait",     "__select", "__semwait_signal", "__ulock_wait",	 "__wait4",
		"__workq_kernreturn",  "kevent",   "mach_msg_trap",    "mach_msg2_trap", "read",
		"semaphore_wait_trap",
	};
	struct span module, name;

	if (!span_cut(
		    profile_string(p, profile_function(p, profile_frame(p, frame)->function)->name),
		    '`', &module, &name) ||
	    !span_starts(module, SPAN("libsystem")))
		return false;
	for (size_t i = 0; i < COUNT_OF(calls); i++)
		if (span_equal(name, span_of(calls[i])))
			return true;
	return false;
}

static int leave_to(struct sample_reader *r, size_t depth, struct diag *diag)
{
	struct text_stacks *t = &r->text;

	for (; t->frames.len > depth; r->own_counts.len = --t->frames.len) {
		int64_t count = vec_last(&r->own_counts);

		if (count > 0 && t->options->drop_waiting &&
		    is_waiting(t->sink->profile, vec_last(&t->frames)))
			r->waiting += (uint64_t)count;
		else if (count > 0 && text_stacks_count(t, count, diag) < 0)
			return -1;
	}
	return 0;
}

/* Cuts at two spaces and the mark. The search is for the mark, since spaces are many. */
static bool cut_at(struct span text, struct span mark, struct span *before, struct span *after)
{
	struct span rest = text;

	for (const char *at; (at = span_find(rest, mark));) {
		struct span head = span_head(text, (size_t)(at - text.ptr));

		rest = span_from(text, head.len + mark.len);
		if (span_ends(head, SPAN("  "))) {
			*before = span_head(head, head.len - 2);
			*after = rest;
			return true;
		}
	}
	return false;
}

/* The text up to the end of the module, unless a source line follows. The rest is not kept. */
static struct span key_of(struct span text)
{
	struct span key, rest;

	if (!span_ends(text, SPAN("]")) || !span_cut_last(text, ')', &key, &rest))
		return SPAN("");
	return key;
}

static int push_frame(struct text_stacks *t, struct span text, struct diag *diag)
{
	struct text_frame frame = { 0 };
	struct span key = key_of(text), rest, addresses;
	int rc = text_stacks_recall(t, key, diag);

	if (rc != 0)
		return rc;
	if (cut_at(text, SPAN("[0x"), &text, &rest) && span_cut(rest, ']', &addresses, &rest))
		text_frame_locate(&frame, span_trim(rest));
	if (cut_at(text, SPAN("(in "), &text, &rest) &&
	    span_cut_last(rest, ')', &frame.module, &rest)) {
		if (span_ends(frame.module, SPAN(".dylib")))
			frame.module.len -= strlen(".dylib");
		buffer_add(&t->name, frame.module);
		buffer_add_char(&t->name, '`');
	} else {
		key.len = 0;
	}
	text_stacks_add_symbol(t, text);
	if (text_stacks_push(t, frame, diag) < 0)
		return -1;
	return text_stacks_remember(t, key, t->frames.len - 1, diag);
}

static size_t indentation(struct span line)
{
	size_t at = 0;

	for (; at + SIMD_WIDTH <= line.len; at += SIMD_WIDTH) {
		bytes16 b = simd_load(line.ptr + at);
		uint32_t drawn =
			simd_mask((b == ' ') | (b == '+') | (b == '!') | (b == ':') | (b == '|'));

		if (drawn != UINT16_MAX)
			return at + (size_t)__builtin_ctz(~drawn);
	}
	while (at < line.len && line.ptr[at] && strchr(" +!:|", line.ptr[at]))
		at++;
	return at;
}

static int read_node(struct sample_reader *r, struct span line, struct diag *diag)
{
	struct text_stacks *t = &r->text;
	struct span digits, text;
	size_t indent = indentation(line), depth;
	int64_t count;

	if (!span_cut(span_trim(span_from(line, indent)), ' ', &digits, &text) ||
	    !span_to_i64(digits, &count) || count < 0)
		return bad_line(&t->bad, diag, "not a count and a frame: '%.*s'", SPAN_SHOWN(line));
	depth = (indent - MARGIN) / 2;
	if (indent < MARGIN || indent % 2 != 0 || depth > t->frames.len)
		return bad_line(&t->bad, diag, "the indentation fits no caller above");
	if (leave_to(r, depth, diag) < 0)
		return -1;
	if (depth > 0 && count > vec_last(&r->own_counts))
		return bad_line(&t->bad, diag, "the callees have more samples than their caller");
	if (depth > 0)
		vec_last(&r->own_counts) -= count;
	return push_frame(t, text, diag) < 0 ? -1 : vec_push(&r->own_counts, count, diag);
}

static int read_line(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct sample_reader *r = (struct sample_reader *)t;

	if (!r->in_graph) {
		r->in_graph = starts_graph(line);
		r->saw_graph |= r->in_graph;
		return 0;
	}
	if (span_starts(line, SPAN("Total number in stack")) ||
	    span_starts(line, SPAN("Sort by top of stack")) ||
	    span_starts(line, SPAN("Binary Images:"))) {
		r->in_graph = false;
		return leave_to(r, 0, diag);
	}
	return span_trim(line).len > 0 ? read_node(r, line, diag) : 0;
}

static int finish(struct text_stacks *t, struct diag *diag)
{
	struct sample_reader *r = (struct sample_reader *)t;

	if (!r->saw_graph)
		return diag_file(diag, t->bad.in->name, "the report has no line 'Call graph:'");
	if (r->in_graph &&
	    (bad_line(&t->bad, diag, "cut short: no 'Total number in stack' ends the call graph") <
		     0 ||
	     leave_to(r, 0, diag) < 0))
		return -1;
	if (r->waiting > 0)
		diag_warn(diag,
			  "%s: left out %" PRIu64 " samples of waiting threads; "
			  "--keep-waiting keeps them",
			  t->bad.in->name, r->waiting);
	return 0;
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	static const struct text_syntax syntax = { .read_line = read_line, .finish = finish };
	struct sample_reader r = { 0 };
	int rc = text_stacks_read(&r.text, &syntax, in, options, sink, diag);

	vec_free(&r.own_counts);
	return rc;
}

const struct format macos_sample_format = {
	.name = "sample",
	.recognise = recognise,
	.read_samples = read_samples,
};
