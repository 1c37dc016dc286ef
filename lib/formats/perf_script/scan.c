#include "formats/perf_script/scan.h"

#include "formats/bad_lines.h"
#include "formats/perf_script/template.h"
#include "symbol/tidy.h"

enum { MAX_DOUBT = 4 };

size_t script_whole_samples(const struct script_layout *layout, struct span text)
{
	const char *end = memrchr(text.ptr, '\n', text.len);

	while (end) {
		const char *before = memrchr(text.ptr, '\n', (size_t)(end - text.ptr));
		const char *start = before ? before + 1 : text.ptr;
		struct span line = { start, (size_t)(end - start) };
		struct script_header header;

		if (span_trim(line).len == 0)
			return (size_t)(end + 1 - text.ptr);
		if (*start != '\t') {
			enum script_kind kind = script_classify(layout, line, &header);

			if (kind == SCRIPT_LINE_HEADER || kind == SCRIPT_LINE_RECORD)
				return (size_t)(start - text.ptr);
		}
		end = before;
	}
	return 0;
}

static void note_bad(struct script_scanner *s, struct span line, const char *cause)
{
	if (s->bad_count++ > 0)
		return;
	s->first_bad_line = s->line_count;
	s->first_bad_text = span_trim(line);
	s->first_bad_cause =
		span_contains(s->first_bad_text, SPAN("\r")) ? BAD_LINE_HAS_RETURN : cause;
}

/* Returns 1 if the line is new. */
static int intern_line(struct script_scanner *s, struct span text, bool is_source,
		       struct script_use *use, struct diag *diag)
{
	struct script_line line = { .next = { NO_ID, NO_ID }, .kind = SCRIPT_LINE_SOURCE };
	struct script_frame frame = { 0 };
	int rc = strtab_add(&s->line_table, text, &use->line, diag);

	if (rc <= 0)
		return rc;
	text = strtab_get(&s->line_table, use->line);
	line.text = text.ptr;
	line.len = (uint32_t)text.len;
	if (!is_source)
		line.kind = script_classify_frame(s->layout, text, &frame);
	s->cached_bytes += text.len + 4 * sizeof line;
	if (vec_push(&s->frames, frame, diag) < 0 || vec_push(&s->lines, line, diag) < 0)
		return -1;
	return 1;
}

static int intern_whole(struct script_scanner *s, struct span text, bool is_source,
			struct script_use *use, struct diag *diag)
{
	if (intern_line(s, text, is_source, use, diag) < 0)
		return -1;
	use->address = s->frames.at[use->line].address;
	return 0;
}

/* What looked like an offset may be part of a name or a path, and then its digits count. */
static bool is_offset(const struct script_frame *frame, const char *zero)
{
	struct span symbol = frame->symbol;

	return symbol.len > 0 && symbol.ptr + symbol.len == zero + 1 &&
	       tidy_drop_offset(symbol).len < symbol.len;
}

static int intern_frame(struct script_scanner *s, struct span text, struct script_use *use,
			struct diag *diag)
{
	struct span rest = text;
	struct script_line *line;
	uint32_t zero_at;
	int rc;

	if (!template_take_address(&rest, &use->address))
		return intern_whole(s, text, false, use, diag);
	zero_at = template_make(&s->template, rest);
	if (buffer_check(&s->template, diag) < 0 ||
	    (rc = intern_line(s, buffer_span(&s->template), false, use, diag)) < 0)
		return -1;
	line = &s->lines.at[use->line];
	if (rc > 0) {
		line->zero_at = zero_at;
		line->is_template =
			zero_at == 0 || is_offset(&s->frames.at[use->line], line->text + zero_at);
	}
	return line->is_template ? 0 : intern_whole(s, text, false, use, diag);
}

/* If no call chain has followed the header, its own frame is the stack. */
static int add_header_frame(struct script_scanner *s, struct diag *diag)
{
	struct span rest = span_trim(s->header_rest), frame;
	struct script_use use;

	if (rest.len == 0)
		return 0;
	rest = (struct span){ s->header_rest.ptr,
			      (size_t)(rest.ptr + rest.len - s->header_rest.ptr) };
	s->header_rest.len = 0;
	frame = script_frame_find(rest, s->layout->has_modules);
	if (frame.len == 0)
		return 0;
	if (intern_whole(s, frame, false, &use, diag) < 0)
		return -1;
	return vec_push(&s->uses, use, diag);
}

static int end_sample(struct script_scanner *s, struct diag *diag)
{
	s->state = SCAN_OUTSIDE;
	return add_header_frame(s, diag);
}

static int begin_sample(struct script_scanner *s, uint32_t origin, int64_t period, struct span rest,
			struct diag *diag)
{
	if (end_sample(s, diag) < 0)
		return -1;
	struct script_sample sample = { period, origin, (uint32_t)s->uses.len, s->line_count };

	s->state = SCAN_IN_SAMPLE;
	s->header_rest = rest;
	return vec_push(&s->samples, sample, diag);
}

static int begin_new_origin(struct script_scanner *s, struct span line,
			    const struct script_header *h, struct diag *diag)
{
	struct script_origin origin = { *h, h->rest.len };
	struct span key = line, rest;
	int64_t period;
	uint32_t id;
	int rc;

	/* A command that looks like a time misleads the quick reading. */
	if (script_header_shape(line, &s->shape, &period, &rest) && period == h->period &&
	    rest.len == h->rest.len && (h->fields & SCRIPT_TIME))
		key = buffer_span(&s->shape);
	if ((rc = strtab_add(&s->origin_table, key, &id, diag)) < 0)
		return -1;
	if (rc > 0) {
		origin.header.rest = SPAN("");
		origin.header.command.ptr = arena_copy(&s->names, h->command, diag);
		origin.header.event.ptr = arena_copy(&s->names, h->event, diag);
		s->cached_bytes += 2 * (key.len + sizeof origin);
		if (!origin.header.command.ptr || !origin.header.event.ptr ||
		    vec_push(&s->origins, origin, diag) < 0)
			return -1;
	}
	return begin_sample(s, id, h->period, h->rest, diag);
}

/* Returns 1 if the line is a header like an earlier one. */
static int begin_known_origin(struct script_scanner *s, struct span line, struct diag *diag)
{
	struct span rest;
	int64_t period;
	bool has_shape = script_header_shape(line, &s->shape, &period, &rest);
	uint32_t id = strtab_find(&s->origin_table, has_shape ? buffer_span(&s->shape) : line);

	if (id == NO_ID)
		return 0;
	if (!has_shape) {
		period = s->origins.at[id].header.period;
		rest = span_from(line, line.len - s->origins.at[id].rest_len);
	}
	return begin_sample(s, id, period, rest, diag) < 0 ? -1 : 1;
}

static int add_record(struct script_scanner *s, const struct script_header *h, struct diag *diag)
{
	struct span rest = span_trim(h->rest), mark = SPAN("PERF_RECORD_LOST lost ");
	uint64_t count;

	if (span_starts(rest, mark) && span_to_u64(span_from(rest, mark.len), &count))
		s->lost += MIN(count, UINT32_MAX);
	if (end_sample(s, diag) < 0)
		return -1;
	s->state = SCAN_IN_RECORD;
	return 0;
}

static bool begins_with_inlined_source(struct span text)
{
	struct script_source source;
	struct span line;

	return span_next_line(&text, &line) && script_source_parse(line, &source) && source.inlined;
}

static void note_follower(struct script_line *line, uint32_t follower)
{
	bool is_expected = follower == line->next[0] || follower == line->next[1];

	line->doubt = is_expected ? MAX(line->doubt, 1) - 1 : MIN(line->doubt + 1, MAX_DOUBT);
	line->next[1] = follower == line->next[0] ? line->next[1] : line->next[0];
	line->next[0] = follower;
}

/* Adds a frame or a source line to the sample, if it belongs there. */
static int add_line(struct script_scanner *s, struct script_use use, struct span line,
		    struct span following, struct diag *diag)
{
	enum script_kind kind = s->lines.at[use.line].kind;
	struct script_header none = {
		.command = SPAN(""), .event = SPAN(""), .rest = SPAN(""), .period = 1
	};

	if (kind == SCRIPT_LINE_BLANK || kind == SCRIPT_LINE_TRAILER)
		return end_sample(s, diag);
	if (kind == SCRIPT_LINE_BAD) {
		note_bad(s, line, "not a frame");
		return 0;
	}
	if (s->state == SCAN_OUTSIDE && s->layout->headerless &&
	    begin_new_origin(s, SPAN(""), &none, diag) < 0)
		return -1;
	if (s->state != SCAN_IN_SAMPLE) {
		note_bad(s, line, "a frame outside any sample");
		return 0;
	}
	if (kind == SCRIPT_LINE_BARE_FRAME && !begins_with_inlined_source(following)) {
		note_bad(s, line, "a frame without its module");
		return 0;
	}
	if (kind == SCRIPT_LINE_SOURCE && add_header_frame(s, diag) < 0)
		return -1;
	s->header_rest.len = 0;
	if (s->uses.len > vec_last(&s->samples).first && kind != SCRIPT_LINE_BARE_FRAME)
		note_follower(&s->lines.at[vec_last(&s->uses).line], use.line);
	return vec_push(&s->uses, use, diag);
}

static int scan_line(struct script_scanner *s, struct span line, struct span following,
		     struct diag *diag)
{
	/* Frames are known by their text with its line end. */
	struct span whole = { line.ptr, (size_t)(following.ptr - line.ptr) };
	struct script_header header;
	struct script_use use;
	enum script_kind kind;
	int rc;

	if (line.len == 0)
		return end_sample(s, diag);
	if (line.ptr[0] == '\t') {
		/* Some records go on for several lines, or have a call chain. */
		if (s->state == SCAN_IN_RECORD && span_trim(line).len > 0)
			return 0;
		if (intern_frame(s, whole, &use, diag) < 0)
			return -1;
		return add_line(s, use, line, following, diag);
	}
	if ((rc = begin_known_origin(s, line, diag)) != 0)
		return rc;
	if ((use.line = strtab_find(&s->line_table, whole)) != NO_ID) {
		use.address = s->frames.at[use.line].address;
		return add_line(s, use, line, following, diag);
	}
	switch (kind = script_classify(s->layout, line, &header)) {
	case SCRIPT_LINE_BLANK:
	case SCRIPT_LINE_TRAILER:
		return end_sample(s, diag);
	case SCRIPT_LINE_HEADER:
		return begin_new_origin(s, line, &header, diag);
	case SCRIPT_LINE_RECORD:
		return add_record(s, &header, diag);
	case SCRIPT_LINE_COMMENT:
		return 0;
	case SCRIPT_LINE_BAD:
		note_bad(s, line, "neither the start of a sample nor a frame");
		return 0;
	default:
		if (intern_whole(s, whole, kind == SCRIPT_LINE_SOURCE, &use, diag) < 0)
			return -1;
		return add_line(s, use, line, following, diag);
	}
}

/* If *text begins with that line, takes it off and sets *use. */
static inline bool take_line(const struct script_scanner *s, uint32_t id, struct span *text,
			     struct script_use *use)
{
	struct span rest = *text;

	if (id == NO_ID)
		return false;
	const struct script_line *line = &s->lines.at[id];
	struct span known = { line->text, line->len };

	if (line->is_template) {
		if (!template_take_address(&rest, &use->address) ||
		    !template_take(&rest, known, line->zero_at))
			return false;
	} else {
		if (!span_starts(rest, known))
			return false;
		rest = span_from(rest, known.len);
		use->address = s->frames.at[id].address;
	}
	use->line = id;
	*text = rest;
	return true;
}

/* A frame mostly has a caller that it had lately. A comparison then replaces search and hash. */
static int follow_callers(struct script_scanner *s, struct span *text, struct diag *diag)
{
	if (s->state != SCAN_IN_SAMPLE || s->uses.len == vec_last(&s->samples).first)
		return 0;
	for (struct script_use use = vec_last(&s->uses); text->len > 0 && text->ptr[0] != '\n';) {
		struct script_line *last = &s->lines.at[use.line];

		if (last->doubt > MAX_DOUBT / 2 || !(take_line(s, last->next[0], text, &use) ||
						     take_line(s, last->next[1], text, &use)))
			return 0;
		last->doubt -= last->doubt > 0;
		if (vec_push(&s->uses, use, diag) < 0)
			return -1;
		s->line_count++;
	}
	return 0;
}

static bool goes_on(const struct script_scanner *s)
{
	return s->skip_bad || s->bad_count == 0;
}

int script_scan(struct script_scanner *s, struct span block, struct diag *diag)
{
	struct span line;

	s->samples.len = s->uses.len = 0;
	s->lost = s->line_count = s->bad_count = 0;
	s->header_rest = SPAN("");
	while (goes_on(s) && span_next_line(&block, &line)) {
		s->line_count++;
		if (scan_line(s, line, block, diag) < 0 || follow_callers(s, &block, diag) < 0)
			return -1;
	}
	return end_sample(s, diag);
}

void script_scanner_free(struct script_scanner *s)
{
	vec_free(&s->lines);
	vec_free(&s->frames);
	vec_free(&s->origins);
	vec_free(&s->samples);
	vec_free(&s->uses);
	strtab_free(&s->line_table);
	strtab_free(&s->origin_table);
	arena_free(&s->names);
	buffer_free(&s->shape);
	buffer_free(&s->template);
	*s = (struct script_scanner){ .layout = s->layout, .skip_bad = s->skip_bad };
}
