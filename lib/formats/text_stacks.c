#include "formats/text_stacks.h"

#include "symbol/tidy.h"

/* Past this, lines are so varied that to remember more would only take memory. */
enum { MAX_KNOWN_LINES = 1 << 18 };

struct known_line {
	struct span text;      /* with its line end */
	uint32_t first, count; /* in line_frames */
	uint32_t next[2];      /* the lines that lately followed it, or NO_ID */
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
		     struct buffer *plain, struct diag *diag)
{
	line = without_colours(line, plain);
	if (buffer_check(plain, diag) < 0)
		return -1;
	if (span_contains(span_trim(line), SPAN("\r")))
		return bad_line(&t->bad, diag,
				"a carriage return within the line; end lines with LF or CRLF");
	return syntax->read_line(t, line, diag);
}

static bool starts_with_line(const struct text_stacks *t, struct span text, uint32_t id)
{
	return id != NO_ID && span_starts(text, t->lines.at[id].text);
}

/* With its line end; empty if it has none. */
static struct span first_line(struct span text)
{
	const char *end = memchr(text.ptr, '\n', text.len);

	return span_head(text, end ? (size_t)(end + 1 - text.ptr) : 0);
}

/* A frame mostly has a caller that it had lately. A comparison then replaces search and hash. */
static uint32_t find_line(struct text_stacks *t, struct span text, uint32_t previous)
{
	uint32_t none[] = { NO_ID, NO_ID },
		 *next = previous == NO_ID ? none : t->lines.at[previous].next;

	if (starts_with_line(t, text, next[0]))
		return next[0];
	if (starts_with_line(t, text, next[1]))
		return next[1];
	uint32_t id = strtab_find(&t->line_texts, first_line(text));

	if (id != NO_ID) {
		next[1] = next[0];
		next[0] = id;
	}
	return id;
}

/* Takes the known lines that are at hand. Sets *fresh to the line after them, if that is too. */
static int recall_lines(struct text_stacks *t, struct input *in, struct span *fresh,
			struct diag *diag)
{
	struct span text, rest;

	if (input_peek(in, 0, &text, diag) < 0)
		return -1;
	rest = text;
	for (uint32_t id = NO_ID; (id = find_line(t, rest, id)) != NO_ID;) {
		const struct known_line *line = &t->lines.at[id];

		in->line++;
		if (vec_reserve(&t->frames, line->count, diag) < 0 ||
		    sample_check_depth(t->frames.len + line->count, diag) < 0)
			return diag_locate(diag, DIAG_LINE, in->name, in->line);
		for (uint32_t i = 0; i < line->count; i++)
			t->frames.at[t->frames.len++] = t->line_frames.at[line->first + i];
		rest = span_from(rest, line->text.len);
	}
	input_consume(in, text.len - rest.len);
	*fresh = first_line(rest);
	return 0;
}

/* The line gave the frames from `first` on. */
static int remember_line(struct text_stacks *t, struct span text, size_t first, struct diag *diag)
{
	struct known_line line = { .first = (uint32_t)t->line_frames.len,
				   .count = (uint32_t)(t->frames.len - first),
				   .next = { NO_ID, NO_ID } };
	uint32_t id;

	if (text.len == 0 || t->line_frames.len >= MAX_KNOWN_LINES)
		return 0;
	if (strtab_add(&t->line_texts, text, &id, diag) < 0)
		return -1;
	line.text = strtab_get(&t->line_texts, id);
	for (size_t i = first; i < t->frames.len; i++)
		if (vec_push(&t->line_frames, t->frames.at[i], diag) < 0)
			return -1;
	return vec_push(&t->lines, line, diag);
}

static int read_lines(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		      struct buffer *plain, struct diag *diag)
{
	for (;;) {
		struct span line, fresh = SPAN("");
		int rc;

		if (syntax->takes_frames && syntax->takes_frames(t) &&
		    recall_lines(t, in, &fresh, diag) < 0)
			return -1;
		/* A line that is at hand needs no reading, so fresh stays valid. */
		if ((rc = input_line(in, &line, diag)) <= 0)
			return rc;
		size_t depth = t->frames.len;

		rc = read_line(t, syntax, line, plain, diag);
		if (rc < 0 || (rc == TEXT_FRAME_LINE && remember_line(t, fresh, depth, diag) < 0))
			return diag_locate(diag, DIAG_LINE, in->name, in->line);
	}
}

int text_stacks_read(struct text_stacks *t, const struct text_syntax *syntax, struct input *in,
		     const struct read_options *options, struct sink *sink, struct diag *diag)
{
	struct buffer plain = { 0 };
	int rc;

	t->sink = sink;
	t->options = options;
	t->bad = (struct bad_lines){ .in = in, .skip = options->skip_bad };
	rc = profile_add_count_column(sink->profile, &t->count_column, diag);
	if (rc == 0)
		rc = read_lines(t, syntax, in, &plain, diag);
	if (rc == 0 && syntax->finish)
		rc = syntax->finish(t, diag);
	if (rc == 0)
		rc = end_input(t, in->name, diag);
	vec_free(&t->frames);
	vec_free(&t->columns);
	strtab_free(&t->line_texts);
	vec_free(&t->lines);
	vec_free(&t->line_frames);
	buffer_free(&t->name);
	buffer_free(&plain);
	return rc;
}

void text_stacks_add_symbol(struct text_stacks *t, struct span symbol)
{
	/* Apple's and illumos's demanglers put this after the hash that tells a Rust name. */
	struct span clone = SPAN(" (.llvm.");
	const char *at = memmem(symbol.ptr, symbol.len, clone.ptr, clone.len);

	tidy_symbol(&t->name, at ? span_head(symbol, (size_t)(at - symbol.ptr)) : symbol);
}

static int add_optional_string(struct profile *p, struct span text, uint32_t *id, struct diag *diag)
{
	return text.len > 0 ? profile_add_string(p, text, id, diag) : 0;
}

int text_stacks_push(struct text_stacks *t, struct text_frame given, struct diag *diag)
{
	struct profile *p = t->sink->profile;
	struct frame frame = { .line = given.line, .flags = given.flags };
	struct module module = { .kind = given.kind };
	struct function function = { 0 };
	uint32_t id;

	if (buffer_check(&t->name, diag) < 0 ||
	    add_optional_string(p, buffer_span(&t->name), &function.name, diag) < 0 ||
	    add_optional_string(p, given.file, &function.file, diag) < 0 ||
	    add_optional_string(p, given.module, &module.path, diag) < 0 ||
	    profile_add_module(p, module, &function.module, diag) < 0 ||
	    profile_add_function(p, function, &frame.function, diag) < 0 ||
	    profile_add_frame(p, frame, &id, diag) < 0 || vec_push(&t->frames, id, diag) < 0)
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
	if (!span_next_line(head, line))
		return false;
	for (size_t i = 0; i < line->len; i++)
		if ((unsigned char)line->ptr[i] < '\t')
			return false;
	return true;
}
