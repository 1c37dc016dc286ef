#include "graph/selector.h"

#include "graph/path.h"
#include "io/escape.h"

enum { MAX_AT_SIGNS = 8 };

struct wanted_line {
	enum { LINE_ANY, LINE_ABSOLUTE, LINE_OFFSET } kind;
	int64_t number;
};

/* Takes ":15", ":+3" or ":-3" off the end of *text, if it is there. */
static struct wanted_line cut_line(struct span *text)
{
	struct span before, digits;
	uint64_t number;
	bool is_offset;

	if (!span_cut_last(*text, ':', &before, &digits) || digits.len == 0)
		return (struct wanted_line){ LINE_ANY, 0 };
	is_offset = digits.ptr[0] == '+' || digits.ptr[0] == '-';
	if (!span_to_u64(span_from(digits, is_offset), &number) || number > UINT32_MAX)
		return (struct wanted_line){ LINE_ANY, 0 };
	*text = before;
	return (struct wanted_line){ is_offset ? LINE_OFFSET : LINE_ABSOLUTE,
				     digits.ptr[0] == '-' ? -(int64_t)number : (int64_t)number };
}

/* These return 1 if they filled s->functions, 0 if nothing matched, or -1. */

static int find(struct selector *s, enum name_match match, struct span name, struct span file,
		struct diag *diag)
{
	if (names_find(&s->names, match, name, file, &s->functions, diag) < 0)
		return -1;
	return s->functions.len > 0;
}

/* Both names and files hold '@', so each is tried as the one between them. */
static int find_with_file(struct selector *s, enum name_match match, struct span text,
			  struct diag *diag)
{
	int rc = find(s, match, text, SPAN(""), diag), tries = 0;

	for (size_t at = 1; rc == 0 && at + 1 < text.len && tries < MAX_AT_SIGNS; at++) {
		if (text.ptr[at] != '@')
			continue;
		tries++;
		rc = find(s, match, span_head(text, at), span_from(text, at + 1), diag);
	}
	return rc;
}

static int find_bare(struct selector *s, enum name_match match, struct span text,
		     struct wanted_line *line, struct diag *diag)
{
	int rc = find_with_file(s, match, text, diag);

	*line = rc == 0 ? cut_line(&text) : (struct wanted_line){ LINE_ANY, 0 };
	return line->kind == LINE_ANY ? rc : find_with_file(s, match, text, diag);
}

static int unescape(struct selector *s, struct span *text, struct diag *diag)
{
	s->unescaped.len = 0;
	unescape_tsv(&s->unescaped, *text);
	*text = buffer_span(&s->unescaped);
	return buffer_check(&s->unescaped, diag);
}

static int find_quoted(struct selector *s, enum name_match match, struct span text,
		       struct wanted_line *line, struct diag *diag)
{
	size_t len = path_quoted_length(text);
	struct span name = { text.ptr + 1, len - 2 }, file = span_from(text, len);

	*line = cut_line(&file);
	if (file.len > 0 && file.ptr[0] != '@')
		return diag_set(diag, "only @FILE and :LINE may follow the quotes in '%.*s'",
				SPAN_SHOWN(text));
	if (unescape(s, &name, diag) < 0)
		return -1;
	return find(s, match, name, span_from(file, file.len > 0), diag);
}

static int find_written(struct selector *s, enum name_match match, struct span text,
			struct wanted_line *line, struct diag *diag)
{
	int rc;

	if (span_starts(text, SPAN("\"")) && path_quoted_length(text) > 0)
		return find_quoted(s, match, text, line, diag);
	rc = find_bare(s, match, text, line, diag);
	/* The name may have been copied from our own TSV. */
	if (rc != 0 || !span_contains(text, SPAN("\\")))
		return rc;
	return unescape(s, &text, diag) < 0 ? -1 : find_bare(s, match, text, line, diag);
}

static int add_range(frame_ranges *ranges, size_t own_from, struct frame_range range,
		     struct diag *diag)
{
	if (range.first >= range.end)
		return 0;
	if (ranges->len == own_from || vec_last(ranges).end != range.first)
		return vec_push(ranges, range, diag);
	vec_last(ranges).end = range.end;
	return 0;
}

static struct frame_range frames_at_line(const struct graph *g, struct frame_range all,
					 int64_t line)
{
	if (line < 0)
		return (struct frame_range){ 0, 0 };
	return (struct frame_range){
		graph_line_frames(g, all.first, all.end, (uint64_t)line),
		graph_line_frames(g, all.first, all.end, (uint64_t)line + 1),
	};
}

static int select_frames(struct selector *s, struct span text, struct wanted_line line,
			 frame_ranges *ranges, struct diag *diag)
{
	const struct graph *g = s->names.graph;
	bool has_lines = false, has_first_line = false;
	size_t own_from = ranges->len;

	for (size_t i = 0; i < s->functions.len; i++) {
		uint32_t function = s->functions.at[i];
		uint32_t base =
			line.kind == LINE_OFFSET ? graph_function(g, function).first_line : 0;
		struct frame_range range = { graph_function_frames(g, function),
					     graph_function_frames(g, function + 1) };

		if (line.kind == LINE_OFFSET && base == 0)
			continue;
		has_first_line = true;
		has_lines |= range.end > range.first && graph_frame(g, range.end - 1).line != 0;
		if (line.kind != LINE_ANY)
			range = frames_at_line(g, range, base + line.number);
		if (add_range(ranges, own_from, range, diag) < 0)
			return -1;
	}
	if (!has_first_line)
		return diag_set(diag,
				"cannot place '%.*s': the profile lacks the function's first line",
				SPAN_SHOWN(text));
	return has_lines || ranges->len > own_from ? SELECTION_KNOWN : SELECTION_NO_LINES;
}

int selector_resolve(struct selector *s, struct span text, frame_ranges *ranges, struct diag *diag)
{
	struct wanted_line line;
	int rc = find_written(s, NAME_WHOLE, text, &line, diag);

	if (rc == 0 && !s->exact)
		rc = find_written(s, NAME_SHORT, text, &line, diag);
	if (rc <= 0)
		return rc < 0 ? -1 : SELECTION_UNKNOWN;
	return select_frames(s, text, line, ranges, diag);
}

void selector_free(struct selector *s)
{
	names_free(&s->names);
	vec_free(&s->functions);
	buffer_free(&s->unescaped);
}
