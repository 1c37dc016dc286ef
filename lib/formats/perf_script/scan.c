#include "formats/perf_script/scan.h"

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
	s->first_bad_cause = cause;
}

static int intern_line(struct script_scanner *s, struct span text, bool is_source, uint32_t *id,
		       struct diag *diag)
{
	struct script_line line = { .next = { NO_ID, NO_ID }, .kind = SCRIPT_LINE_SOURCE };
	struct script_frame frame = { 0 };
	int rc = strtab_add(&s->line_table, text, id, diag);

	if (rc <= 0)
		return rc;
	text = strtab_get(&s->line_table, *id);
	line.text = text.ptr;
	line.len = (uint32_t)text.len;
	if (!is_source)
		line.kind = script_classify_frame(s->layout, text, &frame);
	s->cached_bytes += text.len + 4 * sizeof line;
	return vec_push(&s->frames, frame, diag) < 0 ? -1 : vec_push(&s->lines, line, diag);
}

/* If no call chain has followed the header, its own frame is the stack. */
static int add_header_frame(struct script_scanner *s, struct diag *diag)
{
	struct span rest = span_trim(s->header_rest), frame;
	uint32_t id;

	if (rest.len == 0)
		return 0;
	rest = (struct span){ s->header_rest.ptr,
			      (size_t)(rest.ptr + rest.len - s->header_rest.ptr) };
	s->header_rest.len = 0;
	frame = script_frame_find(rest, s->layout->has_modules);
	if (frame.len == 0)
		return 0;
	if (intern_line(s, frame, false, &id, diag) < 0)
		return -1;
	return vec_push(&s->line_ids, id, diag);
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
	struct script_sample sample = { period, origin, (uint32_t)s->line_ids.len, s->line_count };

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

/* Adds a frame or a source line to the sample, if it belongs there. */
static int add_line(struct script_scanner *s, uint32_t id, struct span line, struct span following,
		    struct diag *diag)
{
	enum script_kind kind = s->lines.at[id].kind;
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
	if (s->line_ids.len > vec_last(&s->samples).first && kind != SCRIPT_LINE_BARE_FRAME) {
		uint32_t *next = s->lines.at[vec_last(&s->line_ids)].next;

		next[1] = next[0];
		next[0] = id;
	}
	return vec_push(&s->line_ids, id, diag);
}

static int scan_line(struct script_scanner *s, struct span line, struct span following,
		     struct diag *diag)
{
	/* Frames are known by their text with its line end. */
	struct span whole = { line.ptr, (size_t)(following.ptr - line.ptr) };
	struct script_header header;
	enum script_kind kind;
	uint32_t id;
	int rc;

	if (line.len == 0)
		return end_sample(s, diag);
	if (line.ptr[0] == '\t') {
		/* Some records go on for several lines, or have a call chain. */
		if (s->state == SCAN_IN_RECORD && span_trim(line).len > 0)
			return 0;
		if (intern_line(s, whole, false, &id, diag) < 0)
			return -1;
		return add_line(s, id, line, following, diag);
	}
	if ((rc = begin_known_origin(s, line, diag)) != 0)
		return rc;
	if ((id = strtab_find(&s->line_table, whole)) != NO_ID)
		return add_line(s, id, line, following, diag);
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
		if (intern_line(s, whole, kind == SCRIPT_LINE_SOURCE, &id, diag) < 0)
			return -1;
		return add_line(s, id, line, following, diag);
	}
}

static bool begins_with_line(struct span text, const struct script_line *lines, uint32_t id)
{
	return id != NO_ID && span_starts(text, (struct span){ lines[id].text, lines[id].len });
}

/* A frame mostly has a caller that it had lately. A comparison then replaces search and hash. */
static int follow_callers(struct script_scanner *s, struct span *text, struct diag *diag)
{
	const struct script_line *lines = s->lines.at;

	if (s->state != SCAN_IN_SAMPLE || s->line_ids.len == vec_last(&s->samples).first)
		return 0;
	for (uint32_t id = vec_last(&s->line_ids); text->len > 0 && text->ptr[0] != '\n';) {
		const uint32_t *next = lines[id].next;

		if (begins_with_line(*text, lines, next[0]))
			id = next[0];
		else if (begins_with_line(*text, lines, next[1]))
			id = next[1];
		else
			break;
		if (vec_push(&s->line_ids, id, diag) < 0)
			return -1;
		*text = span_from(*text, lines[id].len);
		s->line_count++;
	}
	return 0;
}

static bool goes_on(const struct script_scanner *s)
{
	return s->skip_bad || s->bad_count == 0;
}

/* Takes the frames with which the text begins, and looks them up together. */
static int take_frames(struct script_scanner *s, struct span *text, struct diag *diag)
{
	struct span lines[STRTAB_BATCH], rest = *text;
	uint32_t ids[STRTAB_BATCH];
	size_t count = 0;

	while (s->state == SCAN_IN_SAMPLE && count < STRTAB_BATCH &&
	       span_starts(rest, SPAN("\t")) && span_whole_lines(rest, &lines[count], 1) > 0)
		rest = span_from(rest, lines[count++].len);
	if (count == 0)
		return 0;
	strtab_find_batch(&s->line_table, lines, count, ids);
	for (size_t i = 0; i < count; i++)
		if (ids[i] != NO_ID)
			__builtin_prefetch(&s->lines.at[ids[i]]);
	for (size_t i = 0; i < count && s->state == SCAN_IN_SAMPLE && goes_on(s); i++) {
		*text = span_from(*text, lines[i].len);
		s->line_count++;
		if ((ids[i] == NO_ID && intern_line(s, lines[i], false, &ids[i], diag) < 0) ||
		    add_line(s, ids[i], lines[i], *text, diag) < 0)
			return -1;
	}
	return 0;
}

int script_scan(struct script_scanner *s, struct span block, struct diag *diag)
{
	struct span line;

	s->samples.len = s->line_ids.len = 0;
	s->lost = s->line_count = s->bad_count = 0;
	s->header_rest = SPAN("");
	while (goes_on(s) && span_next_line(&block, &line)) {
		s->line_count++;
		if (scan_line(s, line, block, diag) < 0 ||
		    (s->is_large ? take_frames : follow_callers)(s, &block, diag) < 0)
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
	vec_free(&s->line_ids);
	strtab_free(&s->line_table);
	strtab_free(&s->origin_table);
	arena_free(&s->names);
	buffer_free(&s->shape);
	*s = (struct script_scanner){ .layout = s->layout, .skip_bad = s->skip_bad };
}
