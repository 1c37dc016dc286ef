/* Folded stacks: lines such as "main;parse;lex 42", or "main;parse;lex 42 57" in a diff. */
#include "formats/folded.h"

#include "formats/bad_lines.h"

struct folded_reader {
	struct sink *sink;
	struct bad_lines bad;
	bool is_diff, takes_fractions;
	uint32_t columns[FOLDED_COLUMNS]; /* NO_ID until used */
	struct folded_frames frames;
};

static bool recognise(struct span head)
{
	struct span line, stack, weight;
	bool whole = head.len < FORMAT_HEAD_SIZE;

	do
		if (!span_next_line(&head, &line))
			return false;
	while (folded_is_ignored(line));
	if (span_is_binary(line))
		return false;
	return (folded_split_weight(line, &stack, &weight) &&
		ascii_is_digit(weight.ptr[weight.len - 1])) ||
	       ((whole || head.len == 0) && span_contains(line, SPAN(";")));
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
	bool found = folded_split_weight(*line, &stack, &weight);
	bool valid = found && folded_parse_weight(weight, &whole, &parts);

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
		return bad_line(&r->bad, diag, BAD_LINE_HAS_RETURN);
	rc = read_weight(r, &line, FOLDED_WEIGHT, values, &sample.value_count, diag);
	if (rc > 0 && r->is_diff)
		rc = read_weight(r, &line, FOLDED_BEFORE, values, &sample.value_count, diag);
	if (rc <= 0)
		return rc;
	if (folded_read_frames(&r->frames, r->sink->profile, span_trim(line), &sample, diag) < 0)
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
	r->is_diff = options->from != &folded_plain_format && folded_looks_like_diff(head);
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
		if (!folded_is_ignored(line) && read_line(&r, line, diag) < 0)
			rc = diag_locate(diag, DIAG_LINE, in->name, in->line);
	if (rc >= 0)
		bad_lines_report(&r.bad, diag);
	for (size_t i = 0; i < FOLDED_COLUMNS; i++)
		if (r.columns[i] != NO_ID)
			columns[recording.column_count++] =
				(struct recording_column){ .column = r.columns[i],
							   .is_default = i == FOLDED_WEIGHT };
	folded_frames_free(&r.frames);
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
