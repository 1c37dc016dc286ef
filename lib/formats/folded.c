/* Folded stacks: lines such as "main;parse;lex 42", or "main;parse;lex 42 57" in a diff. */
#include "formats/folded.h"

#include "base/simd.h"
#include "formats/bad_lines.h"

struct folded_reader {
	struct sink *sink;
	struct bad_lines bad;
	bool is_diff, takes_fractions;
	uint32_t columns[FOLDED_COLUMNS]; /* NO_ID until used */
	struct buffer previous;		  /* the text of the last stack */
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

static bool is_digits(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!ascii_is_digit(text.ptr[i]))
			return false;
	return true;
}

/* What is finer than FOLDED_PARTS rounds up, so that only a whole number has no parts. */
static bool parse_weight(struct span text, int64_t *whole, int64_t *parts)
{
	struct span fraction = SPAN("");
	int64_t step = FOLDED_PARTS;

	span_cut(text, '.', &text, &fraction);
	while (span_ends(fraction, SPAN("0")))
		fraction.len--;
	if (!is_digits(fraction) || !span_to_i64(text, whole))
		return false;
	for (*parts = 0; fraction.len > 0 && step > 1; fraction = span_from(fraction, 1))
		*parts += (fraction.ptr[0] - '0') * (step /= 10);
	*parts += fraction.len > 0;
	if (text.ptr[0] == '-')
		*parts = -*parts;
	return true;
}

static bool cut_number(struct span *line)
{
	struct span weight;
	int64_t whole, parts;

	return split_weight(*line, line, &weight) && parse_weight(weight, &whole, &parts);
}

/* A name may end in a number too, so it takes most of the first lines to make a diff. */
static bool looks_like_diff(struct span head)
{
	struct span line;
	int votes = 0;

	for (int seen = 0; seen < 100 && span_next_line(&head, &line);)
		if (!is_ignored(line) && cut_number(&line)) {
			votes += cut_number(&line) ? 1 : -1;
			seen++;
		}
	return votes > 0;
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

static int use_column(struct folded_reader *r, enum folded_column which, struct diag *diag)
{
	if (r->columns[which] != NO_ID)
		return 0;
	return profile_add_column(r->sink->profile, folded_column_type(which), SPAN("count"),
				  &r->columns[which], diag);
}

/* Takes the last weight off *line. Returns 1, or what bad_line does. */
static int read_weight(struct folded_reader *r, struct span *line, enum folded_column which,
		       struct sample_value *values, size_t *count, struct diag *diag)
{
	struct span stack, weight = SPAN("");
	int64_t whole, parts;
	bool found = split_weight(*line, &stack, &weight);
	bool valid = found && parse_weight(weight, &whole, &parts);

	if (!valid && which == FOLDED_BEFORE)
		return bad_line(&r->bad, diag,
				"one weight where most lines have two; if their first number is "
				"part of a name, give --from folded-plain");
	if (!found)
		return bad_line(&r->bad, diag, "the stack has no weight");
	if (!valid)
		return bad_line(&r->bad, diag, "the weight '%.*s' is not a %s number of 64 bits",
				SPAN_SHOWN(weight), r->takes_fractions ? "decimal" : "whole");
	if (parts != 0 && !r->takes_fractions)
		return diag_set(diag,
				"the weight '%.*s' is not a whole number of 64 bits; only flamesvg "
				"takes fractions, so use a smaller unit",
				SPAN_SHOWN(weight));
	values[(*count)++] = (struct sample_value){ r->columns[which], whole };
	if (parts != 0) {
		if (use_column(r, which + 1, diag) < 0)
			return -1;
		values[(*count)++] = (struct sample_value){ r->columns[which + 1], parts };
	}
	line->len = (size_t)(weight.ptr - line->ptr);
	return 1;
}

static int read_line(struct folded_reader *r, struct span line, struct diag *diag)
{
	struct sample_value values[FOLDED_COLUMNS];
	struct sample sample = { .values = values };
	int rc;

	if (span_contains(span_trim(line), SPAN("\r")))
		return bad_line(&r->bad, diag,
				"a carriage return within the line; end lines with LF or CRLF");
	rc = read_weight(r, &line, FOLDED_WEIGHT, values, &sample.value_count, diag);
	if (rc > 0 && r->is_diff)
		rc = read_weight(r, &line, FOLDED_BEFORE, values, &sample.value_count, diag);
	if (rc <= 0)
		return rc;
	if (read_frames(r, span_trim(line), &sample, diag) < 0)
		return -1;
	return r->sink->add_sample(r->sink, &sample, diag);
}

static int find_columns(struct folded_reader *r, struct input *in,
			const struct read_options *options, struct diag *diag)
{
	struct span head;

	memset(r->columns, 0xff, sizeof r->columns);
	if (input_peek(in, FORMAT_HEAD_SIZE, &head, diag) < 0)
		return -1;
	head.len = MIN(head.len, FORMAT_HEAD_SIZE);
	r->is_diff = options->from != &folded_plain_format && looks_like_diff(head);
	if (r->is_diff && !options->two_weights)
		return diag_set(diag,
				"the lines end in two numbers, as in a diff, which only flamesvg "
				"reads; if the first is part of a name, give --from folded-plain");
	if (r->is_diff && use_column(r, FOLDED_BEFORE, diag) < 0)
		return -1;
	return use_column(r, FOLDED_WEIGHT, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct recording_column columns[FOLDED_COLUMNS];
	struct recording recording = { .name = in->name, .columns = columns };
	struct folded_reader r = { .sink = sink,
				   .bad = { .in = in, .skip = options->skip_bad },
				   .takes_fractions = options->fractions };
	int rc = find_columns(&r, in, options, diag);
	struct span line;

	while (rc >= 0 && (rc = input_line(in, &line, diag)) > 0)
		if (!is_ignored(line) && read_line(&r, line, diag) < 0)
			rc = diag_locate(diag, DIAG_LINE, in->name, in->line);
	if (rc >= 0)
		bad_lines_report(&r.bad, diag);
	for (size_t i = 0; i < FOLDED_COLUMNS; i++)
		if (r.columns[i] != NO_ID)
			columns[recording.column_count++] =
				(struct recording_column){ .column = r.columns[i],
							   .is_default = i == FOLDED_WEIGHT };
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

/* Never recognised, since it follows folded_format in the table. */
const struct format folded_plain_format = {
	.name = "folded-plain",
	.recognise = recognise,
	.read_samples = read_samples,
};
