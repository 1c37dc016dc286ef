#include "formats/text_stacks.h"

#include "symbol/tidy.h"

/* Past this, lines are so varied that to remember more would only take memory. */
enum { MAX_KNOWN_LINES = 1 << 18 };

struct known_line {
	uint32_t first; /* in line_frames; the frame itself if there is just one */
	uint32_t count;
};

/* The last frame that had a name. */
struct known_name {
	uint32_t file, path, line, flags, function, frame;
	enum module_kind kind;
	bool is_set;
};

static int end_input(struct text_stacks *t, const char *name, struct diag *diag)
{
	struct recording_column count = { .column = t->count_column, .is_default = true };
	struct recording recording = { .name = name, .cut_short = t->cut_short };

	recording.columns = t->columns.len > 0 ? t->columns.at : &count;
	recording.column_count = MAX(t->columns.len, 1);
	bad_lines_report(&t->bad, diag);
	return t->sink->end_input(t->sink, &recording, diag);
}

/* A transcript of a terminal has the colours in which gdb prints names. */
static struct span without_colours(struct span line, struct buffer *plain)
{
	struct span before, codes, rest;

	plain->len = 0;
	while (span_cut(line, '\033', &before, &rest) && span_starts(rest, SPAN("[")) &&
	       span_cut(rest, 'm', &codes, &rest) &&
	       strspn(codes.ptr + 1, "0123456789;") == codes.len - 1) {
		buffer_add(plain, before);
		line = rest;
	}
	if (plain->len == 0)
		return line;
	buffer_add(plain, line);
	return buffer_span(plain);
}

static int read_line(struct text_stacks *t, const struct text_syntax *syntax, struct span line,
		     struct diag *diag)
{
	line = without_colours(line, &t->plain);
	if (buffer_check(&t->plain, diag) < 0)
		return -1;
	if (span_contains(span_trim(line), SPAN("\r")))
		return bad_line(&t->bad, diag, BAD_LINE_HAS_RETURN);
	return syntax->read_line(t, line, diag);
}

/* Adds the frames that this line gave before. */
static int recall_line(struct text_stacks *t, struct known_line line, struct diag *diag)
{
	if (vec_reserve(&t->frames, line.count, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < line.count; i++)
		t->frames.at[t->frames.len++] =
			line.count == 1 ? line.first : t->line_frames.at[line.first + i];
	return sample_check_depth(t->frames.len, diag);
}

int text_stacks_recall(struct text_stacks *t, struct span key, struct diag *diag)
{
	uint32_t id = strtab_find(&t->line_texts, key);

	return id == NO_ID ? 0 : recall_line(t, t->lines.at[id], diag) < 0 ? -1 : 1;
}

int text_stacks_remember(struct text_stacks *t, struct span key, size_t first, struct diag *diag)
{
	struct known_line line = { (uint32_t)t->line_frames.len,
				   (uint32_t)(t->frames.len - first) };
	uint32_t id;
	int rc;

	if (key.len == 0 || t->lines.len + t->line_frames.len >= MAX_KNOWN_LINES)
		return 0;
	if ((rc = strtab_add(&t->line_texts, key, &id, diag)) <= 0)
		return rc;
	if (line.count == 1)
		line.first = t->frames.at[first];
	for (size_t i = first; line.count > 1 && i < t->frames.len; i++)
		if (vec_push(&t->line_frames, t->frames.at[i], diag) < 0)
			return -1;
	return vec_push(&t->lines, line, diag);
}

/* Returns 0 at the end. The line is remembered by its key, unless that is empty. */
static int read_new_line(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
			 struct span key, struct diag *diag)
{
	size_t depth = t->frames.len;
	struct span line;
	int rc = input_line(in, &line, diag);

	if (rc <= 0)
		return rc;
	rc = read_line(t, syntax, line, diag);
	if (rc < 0 || (rc == TEXT_FRAME_LINE && text_stacks_remember(t, key, depth, diag) < 0))
		return diag_locate(diag, DIAG_LINE, in->name, in->line);
	return 1;
}

/* Takes some of the whole lines that are at hand. They need no reading, so they stay in place. */
static int read_batch(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		      struct diag *diag)
{
	struct span text, lines[STRTAB_BATCH], keys[STRTAB_BATCH];
	uint32_t ids[STRTAB_BATCH];
	size_t count;

	if (input_peek(in, 0, &text, diag) < 0)
		return -1;
	if ((count = span_whole_lines(text, lines, STRTAB_BATCH)) == 0)
		return read_new_line(t, syntax, in, SPAN(""), diag);
	for (size_t i = 0; i < count; i++)
		keys[i] = syntax->key_of ? syntax->key_of(t, lines[i]) : lines[i];
	strtab_find_batch(&t->line_texts, keys, count, ids);
	for (size_t i = 0; i < count; i++) {
		bool takes_frames = syntax->takes_frames(t);

		if (!takes_frames || ids[i] == NO_ID) {
			if (read_new_line(t, syntax, in, takes_frames ? keys[i] : SPAN(""), diag) <
			    0)
				return -1;
			continue;
		}
		in->line++;
		input_consume(in, lines[i].len);
		if (recall_line(t, t->lines.at[ids[i]], diag) < 0)
			return diag_locate(diag, DIAG_LINE, in->name, in->line);
	}
	return 1;
}

static int read_lines(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		      struct diag *diag)
{
	int rc;

	do
		rc = syntax->takes_frames ? read_batch(t, syntax, in, diag)
					  : read_new_line(t, syntax, in, SPAN(""), diag);
	while (rc > 0);
	return rc;
}

int text_stacks_read(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		     const struct read_options *options, struct sink *sink, struct diag *diag)
{
	int rc;

	t->sink = sink;
	t->options = options;
	t->bad = (struct bad_lines){ .in = in, .skip = options->skip_bad };
	rc = profile_add_count_column(sink->profile, &t->count_column, diag);
	if (rc == 0)
		rc = read_lines(t, syntax, in, diag);
	if (rc == 0 && syntax->finish)
		rc = syntax->finish(t, diag);
	if (rc == 0)
		rc = end_input(t, in->name, diag);
	vec_free(&t->frames);
	vec_free(&t->columns);
	strtab_free(&t->line_texts);
	vec_free(&t->names);
	vec_free(&t->lines);
	vec_free(&t->line_frames);
	buffer_free(&t->name);
	buffer_free(&t->plain);
	return rc;
}

void text_stacks_add_symbol(struct text_stacks *t, struct span symbol)
{
	/* Apple's and illumos's demanglers put this after the hash that tells a Rust name. */
	const char *at = span_find(symbol, SPAN("(.llvm."));

	if (at && at > symbol.ptr && at[-1] == ' ')
		symbol.len = (size_t)(at - 1 - symbol.ptr);
	tidy_symbol(&t->name, symbol);
}

/* *id is a guess, which saves the search if it is right. */
static int add_likely_string(struct profile *p, struct span text, uint32_t *id, struct diag *diag)
{
	if (text.len == 0)
		*id = 0;
	else if (!span_equal(profile_string(p, *id), text))
		return profile_add_string(p, text, id, diag);
	return 0;
}

/* Brings *known up to date. A name mostly comes with the place that it had the last time. */
static int find_frame(struct profile *p, uint32_t name, struct text_frame given,
		      struct known_name *known, struct diag *diag)
{
	struct known_name was = *known;
	struct frame frame = { .line = given.line, .flags = given.flags };

	if (add_likely_string(p, given.file, &known->file, diag) < 0 ||
	    add_likely_string(p, given.module, &known->path, diag) < 0)
		return -1;
	if (!was.is_set || known->file != was.file || known->path != was.path ||
	    given.kind != was.kind) {
		struct module module = { .path = known->path, .kind = given.kind };
		struct function function = { .name = name, .file = known->file };

		if (profile_add_module(p, module, &function.module, diag) < 0 ||
		    profile_add_function(p, function, &known->function, diag) < 0)
			return -1;
	} else if (given.line == was.line && given.flags == was.flags) {
		return 0;
	}
	known->is_set = true;
	known->kind = given.kind;
	known->line = given.line;
	known->flags = given.flags;
	frame.function = known->function;
	return profile_add_frame(p, frame, &known->frame, diag);
}

int text_stacks_push(struct text_stacks *t, struct text_frame given, struct diag *diag)
{
	struct profile *p = t->sink->profile;
	uint32_t name = 0;

	if (buffer_check(&t->name, diag) < 0 ||
	    (t->name.len > 0 && profile_add_string(p, buffer_span(&t->name), &name, diag) < 0) ||
	    (name >= t->names.len && vec_resize(&t->names, (size_t)name + 1, diag) < 0) ||
	    find_frame(p, name, given, &t->names.at[name], diag) < 0 ||
	    vec_push(&t->frames, t->names.at[name].frame, diag) < 0)
		return -1;
	t->name.len = 0;
	return sample_check_depth(t->frames.len, diag);
}

void text_stacks_reverse(struct text_stacks *t, size_t first)
{
	for (size_t end = t->frames.len; first + 1 < end; first++, end--) {
		uint32_t frame = t->frames.at[first];

		t->frames.at[first] = t->frames.at[end - 1];
		t->frames.at[end - 1] = frame;
	}
}

int text_stacks_emit(struct text_stacks *t, const struct sample_value *values, size_t count,
		     struct diag *diag)
{
	struct sample sample = {
		.frames = t->frames.at,
		.depth = t->frames.len,
		.values = values,
		.value_count = count,
	};

	return t->sink->add_sample(t->sink, &sample, diag);
}

int text_stacks_count(struct text_stacks *t, int64_t count, struct diag *diag)
{
	return text_stacks_emit(t, &(struct sample_value){ t->count_column, count }, 1, diag);
}

bool text_frame_locate(struct text_frame *frame, struct span text)
{
	struct span file, digits;
	uint64_t line;

	if (!span_cut_last(text, ':', &file, &digits) || !span_to_u64(digits, &line) ||
	    line > UINT32_MAX)
		return false;
	frame->file = file;
	frame->line = (uint32_t)line;
	return true;
}

bool text_next_line(struct span *head, struct span *line)
{
	return span_next_line(head, line) && !span_is_binary(*line);
}
