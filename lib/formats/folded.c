/* Folded stacks: lines such as "main;parse;lex 42". */
#include "formats/formats.h"

#include "base/simd.h"
#include "formats/bad_lines.h"

struct folded_reader {
	struct sink *sink;
	struct bad_lines bad;
	struct buffer previous; /* the text of the last stack */
	u32_vec frames;
	u32_vec frame_ends; /* where the text of each frame ends in it */
};

static bool is_ignored(struct span line)
{
	line = span_trim(line);
	return line.len == 0 || (line.ptr[0] == '#' && (line.len == 1 || line.ptr[1] == ' '));
}

/* Frame names hold spaces, so only the last blank starts the weight. */
static bool split_weight(struct span line, struct span *stack, struct span *weight)
{
	size_t at;

	while (line.len > 0 && ascii_is_blank(line.ptr[line.len - 1]))
		line.len--;
	for (at = line.len; at > 0 && !ascii_is_blank(line.ptr[at - 1]); at--)
		;
	*stack = span_trim(span_head(line, at));
	*weight = span_from(line, at);
	return at > 0;
}

/* Some tools print whole numbers as "12.0". */
static bool parse_weight(struct span text, int64_t *weight)
{
	struct span fraction = SPAN("");

	span_cut(text, '.', &text, &fraction);
	while (span_ends(fraction, SPAN("0")))
		fraction.len--;
	return fraction.len == 0 && span_to_i64(text, weight);
}

static bool recognise(struct span head)
{
	struct span line, stack, weight;
	bool whole = head.len < FORMAT_HEAD_SIZE;

	do
		if (!span_next_line(&head, &line))
			return false;
	while (is_ignored(line));
	for (size_t i = 0; i < line.len; i++)
		if ((unsigned char)line.ptr[i] < '\t')
			return false;
	return (split_weight(line, &stack, &weight) &&
		ascii_is_digit(weight.ptr[weight.len - 1])) ||
	       ((whole || head.len == 0) && span_contains(line, SPAN(";")));
}

static size_t common_prefix(struct span a, struct span b)
{
	size_t len = MIN(a.len, b.len), at = 0;

	while (at + SIMD_WIDTH <= len &&
	       simd_mask(simd_load(a.ptr + at) != simd_load(b.ptr + at)) == 0)
		at += SIMD_WIDTH;
	while (at < len && a.ptr[at] == b.ptr[at])
		at++;
	return at;
}

/* Folded files are mostly sorted, so most frames of a line are those of the line before. */
static int read_frames(struct folded_reader *r, struct span stack, struct sample *sample,
		       struct diag *diag)
{
	size_t common = common_prefix(stack, buffer_span(&r->previous));
	struct span rest, name;
	uint32_t frame;

	while (r->frames.len > 0 && vec_last(&r->frame_ends) >= common)
		r->frame_ends.len = --r->frames.len;
	sample->shared = r->frames.len;
	rest = span_from(stack, r->frames.len > 0 ? vec_last(&r->frame_ends) + 1 : 0);
	while (span_next(&rest, ';', &name))
		if (profile_add_named_frame(r->sink->profile, name, &frame, diag) < 0 ||
		    vec_push(&r->frames, frame, diag) < 0 ||
		    vec_push(&r->frame_ends, (uint32_t)(name.ptr + name.len - stack.ptr), diag) <
			    0 ||
		    sample_check_depth(r->frames.len, diag) < 0)
			return -1;
	sample->frames = r->frames.at;
	sample->depth = r->frames.len;
	r->previous.len = common;
	buffer_add(&r->previous, span_from(stack, common));
	return buffer_check(&r->previous, diag);
}

static int read_line(struct folded_reader *r, struct span line, uint32_t column, struct diag *diag)
{
	struct sample_value value = { .column = column };
	struct sample sample = { .values = &value, .value_count = 1 };
	struct span stack, weight;

	if (span_contains(span_trim(line), SPAN("\r")))
		return bad_line(&r->bad, diag,
				"a carriage return within the line; end lines with LF or CRLF");
	if (!split_weight(line, &stack, &weight))
		return bad_line(&r->bad, diag, "the stack has no weight");
	if (!parse_weight(weight, &value.value))
		return bad_line(&r->bad, diag, "the weight '%.*s' is not a whole number of 64 bits",
				SPAN_SHOWN(weight));
	if (read_frames(r, stack, &sample, diag) < 0)
		return -1;
	return r->sink->add_sample(r->sink, &sample, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct recording_column column = { .is_default = true };
	struct recording recording = { .name = in->name, .columns = &column, .column_count = 1 };
	struct folded_reader r = { .sink = sink, .bad = { .in = in, .skip = options->skip_bad } };
	int rc = profile_add_count_column(sink->profile, &column.column, diag);
	struct span line;

	while (rc >= 0 && (rc = input_line(in, &line, diag)) > 0)
		if (!is_ignored(line) && read_line(&r, line, column.column, diag) < 0)
			rc = diag_locate(diag, DIAG_LINE, in->name, in->line);
	if (rc >= 0)
		bad_lines_report(&r.bad, diag);
	buffer_free(&r.previous);
	vec_free(&r.frames);
	vec_free(&r.frame_ends);
	return rc < 0 ? -1 : sink->end_input(sink, &recording, diag);
}

const struct format folded_format = {
	.name = "folded",
	.recognise = recognise,
	.read_samples = read_samples,
};
