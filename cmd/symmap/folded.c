/* Folded stacks in and out, with their comments, both sides of a diff, and Spinel's bytes. */
#include "filters.h"
#include "formats/folded_line.h"
#include "formats/formats.h"
#include "io/output.h"
#include "profile/folder.h"
#include "symbol/rename_sink.h"

/* The columns are the whole numbers by side, and then their parts. */
enum { MAX_SIDES = 2 };

/* Rows that are added up together. */
struct section {
	struct folded_frames frames;
	struct rename_sink renamed;
	struct folder folder;
};

struct stack_filter {
	struct section counts, bytes;
	struct buffer header, footer; /* the comments before the first stack, and the others */
	size_t sides;
	bool may_be_plain; /* the first of two numbers may be the end of a name */
	bool respells;	   /* one such is not written as we would write it */
};

bool take_bytes_mark(struct span *line)
{
	struct span stack = *line;

	if (!span_starts(*line, BYTES_MARK) || !folded_cut_number(&stack) ||
	    stack.len < BYTES_MARK.len)
		return false;
	*line = span_from(*line, BYTES_MARK.len);
	return true;
}

static int section_init(struct section *s, const struct rename_options *options, bool is_diff,
			struct diag *diag)
{
	int rc = folder_init(&s->folder, &(struct fold_options){ .diff = is_diff }, diag);

	rename_sink_init(&s->renamed, options, &s->folder.sink);
	return rc;
}

static void section_free(struct section *s)
{
	folded_frames_free(&s->frames);
	rename_sink_free(&s->renamed);
	folder_free(&s->folder);
}

static int take_weights(struct stack_filter *f, struct span *line, struct sample_value *values,
			size_t *count, struct diag *diag)
{
	for (uint32_t side = (uint32_t)f->sides; side-- > 0;) {
		struct span weight;
		int64_t whole, parts;

		if (!folded_split_weight(*line, line, &weight) ||
		    !folded_parse_weight(weight, &whole, &parts))
			return diag_set(
				diag, "the stack does not end in %s; --from text renames any text",
				f->sides == 1
					? "a number"
					: "two numbers, as most do (if they are no diff, give --from folded-plain)");
		values[(*count)++] = (struct sample_value){ side, whole };
		if (parts != 0)
			values[(*count)++] = (struct sample_value){ MAX_SIDES + side, parts };
		/* Only a diff has reason to list a stack that weighs nothing. */
		if (side == 1 && whole == 0 && parts == 0)
			f->may_be_plain = false;
		if (side == 0 && f->may_be_plain)
			f->respells |=
				(weight.len > 1 && weight.ptr[0] == '0' && weight.ptr[1] != '.') ||
				(span_contains(weight, SPAN(".")) && span_ends(weight, SPAN("0")));
	}
	return 0;
}

static int add_row(struct stack_filter *f, struct section *s, struct span line, struct diag *diag)
{
	struct sample_value values[2 * MAX_SIDES];
	struct sample sample = { .values = values };

	if (span_contains(span_trim(line), SPAN("\r")))
		return diag_set(diag,
				"a carriage return within the line; end lines with LF or CRLF");
	if (take_weights(f, &line, values, &sample.value_count, diag) < 0)
		return -1;
	if (folded_read_frames(&s->frames, &s->folder.profile, line, &sample, diag) < 0)
		return -1;
	return s->renamed.sink.add_sample(&s->renamed.sink, &sample, diag);
}

static int add_line(struct stack_filter *f, struct span line, struct diag *diag)
{
	bool has_stacks = f->counts.folder.samples + f->bytes.folder.samples > 0;
	struct buffer *comments = has_stacks ? &f->footer : &f->header;

	if (take_bytes_mark(&line))
		return add_row(f, &f->bytes, line, diag);
	if (!folded_is_ignored(line))
		return add_row(f, &f->counts, line, diag);
	if (span_trim(line).len > 0) {
		buffer_add(comments, line);
		buffer_add_char(comments, '\n');
	}
	return buffer_check(comments, diag);
}

/* The sides came in one input, as columns, so they are the weights as they stand. */
static int settle(struct folded_stacks *stacks, struct diag *diag)
{
	if (calltree_flush(&stacks->tree, diag) < 0)
		return -1;
	for (size_t i = 0; i < stacks->tree.columns.len; i++) {
		(i < MAX_SIDES ? stacks->weights : stacks->parts)[i % MAX_SIDES] =
			stacks->tree.columns.at[i].values;
		stacks->tree.columns.at[i].values = (i64_vec){ 0 };
	}
	return 0;
}

/* "worker 1 5" and "worker 2 7" must not become "worker 3 12" on a guess. */
static int check_guess(const struct stack_filter *f, struct diag *diag)
{
	const struct folder *folder = &f->counts.folder;

	if (!f->may_be_plain ||
	    (!f->respells && folder->samples == folder->stacks.tree.stack_nodes.len))
		return 0;
	return diag_file(
		diag, "stdin",
		"the lines end in two numbers; if the first is part of a name, give --from "
		"folded-plain, and if both are weights, --from diff");
}

static int write_all(struct stack_filter *f, struct diag *diag)
{
	struct buffer rows = { 0 }, *out = &f->header;
	struct span rest, line;
	int rc = -1;

	if (settle(&f->counts.folder.stacks, diag) == 0 && check_guess(f, diag) == 0 &&
	    settle(&f->bytes.folder.stacks, diag) == 0 &&
	    folded_stacks_write(&f->bytes.folder.stacks, &rows, diag) == 0 &&
	    output_flush(out, diag) == 0 &&
	    folded_stacks_save(&f->counts.folder.stacks, NULL, diag) == 0) {
		for (rest = buffer_span(&rows); span_next_line(&rest, &line);) {
			buffer_add(out, BYTES_MARK);
			buffer_add(out, line);
			buffer_add_char(out, '\n');
		}
		buffer_add(out, buffer_span(&f->footer));
		rc = output_flush(out, diag);
	}
	buffer_free(&rows);
	return rc;
}

int filter_folded(struct input *in, const struct rename_options *options, enum input_kind kind,
		  struct diag *diag)
{
	struct span head = SPAN(""), line;

	if (kind == INPUT_FOLDED && input_peek(in, FORMAT_HEAD_SIZE, &head, diag) < 0)
		return -1;
	bool is_guess = folded_looks_like_diff(span_head(head, MIN(head.len, FORMAT_HEAD_SIZE)));
	bool is_diff = is_guess || kind == INPUT_DIFF;
	struct stack_filter f = { .sides = is_diff ? 2 : 1, .may_be_plain = is_guess };
	int rc = section_init(&f.counts, options, is_diff, diag);

	if (rc == 0)
		rc = section_init(&f.bytes, options, is_diff, diag);
	while (rc >= 0 && (rc = input_line(in, &line, diag)) > 0)
		if (add_line(&f, line, diag) < 0)
			rc = diag_locate(diag, DIAG_LINE, in->name, in->line);
	if (rc == 0)
		rc = write_all(&f, diag);
	section_free(&f.counts);
	section_free(&f.bytes);
	buffer_free(&f.header);
	buffer_free(&f.footer);
	return rc;
}
