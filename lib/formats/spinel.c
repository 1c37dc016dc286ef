/* Spinel's allocation report: "alloc;SITE;TYPE COUNT" rows, then "# bytes SITE;TYPE BYTES" rows. */
#include "formats/text_stacks.h"

#define COUNT_ROW SPAN("alloc;")
#define BYTES_ROW SPAN("# bytes ")

static bool split_row(struct span line, struct span start, struct span *stack, int64_t *value)
{
	struct span digits;

	return span_starts(line, start) &&
	       span_cut_last(span_from(line, start.len), ' ', stack, &digits) &&
	       span_to_i64(digits, value);
}

/* In a long report the byte rows lie beyond the head. Without any, it reads as folded stacks do. */
static bool recognise(struct span head)
{
	bool may_go_on = head.len == FORMAT_HEAD_SIZE, has_counts = false;
	struct span line, stack;
	int64_t value;

	while (text_next_line(&head, &line)) {
		line = span_trim(line);
		if (split_row(line, BYTES_ROW, &stack, &value))
			return has_counts;
		if (split_row(line, COUNT_ROW, &stack, &value))
			has_counts = true;
		else if (line.len > 0 && line.ptr[0] != '#' && head.len > 0)
			may_go_on = false;
	}
	return has_counts && may_go_on;
}

static int find_bytes_column(struct text_stacks *t, uint32_t *id, struct diag *diag)
{
	struct recording_column count = { .column = t->count_column, .is_default = true };

	if (profile_add_column(t->sink->profile, SPAN("bytes"), SPAN("bytes"), id, diag) < 0)
		return -1;
	if (t->columns.len > 0)
		return 0;
	if (vec_push(&t->columns, count, diag) < 0)
		return -1;
	return vec_push(&t->columns, ((struct recording_column){ .column = *id }), diag);
}

static int push_name(struct text_stacks *t, struct span name, struct diag *diag)
{
	buffer_add(&t->name, name);
	return text_stacks_push(t, (struct text_frame){ 0 }, diag);
}

static int read_line(struct text_stacks *t, struct span line, struct diag *diag)
{
	struct sample_value value = { .column = t->count_column };
	struct span stack, name;

	line = span_trim(line);
	if (span_starts(line, SPAN("# note")))
		diag_warn(diag, "%s: %.*s", t->bad.in->name, SPAN_SHOWN(span_from(line, 2)));
	if (line.len == 0 || (line.ptr[0] == '#' && !span_starts(line, BYTES_ROW)))
		return 0;
	bool is_bytes = span_starts(line, BYTES_ROW);
	bool has_root = is_bytes || span_starts(line, COUNT_ROW);

	if (!split_row(line,
		       is_bytes	  ? BYTES_ROW
		       : has_root ? COUNT_ROW
				  : SPAN(""),
		       &stack, &value.value))
		return bad_line(&t->bad, diag, "the row does not end in a whole number of 64 bits");
	t->frames.len = 0;
	if ((is_bytes && find_bytes_column(t, &value.column, diag) < 0) ||
	    (has_root && push_name(t, SPAN("alloc"), diag) < 0))
		return -1;
	for (stack = span_trim(stack); span_next(&stack, ';', &name);)
		if (push_name(t, name, diag) < 0)
			return -1;
	return text_stacks_emit(t, &value, 1, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	static const struct text_syntax syntax = { .read_line = read_line };
	struct text_stacks t = { 0 };

	return text_stacks_read(&t, &syntax, in, options, sink, diag);
}

const struct format spinel_format = {
	.name = "spinel",
	.recognise = recognise,
	.read_samples = read_samples,
};
