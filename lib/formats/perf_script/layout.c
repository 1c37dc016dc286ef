#include "formats/perf_script/layout.h"

enum { SURVEYED_LINES = 400 };

bool script_is_comment(struct span line)
{
	return span_starts(line, SPAN("# ")) || span_equal(span_trim(line), SPAN("#"));
}

/* The next line that is neither blank nor a comment. */
static bool next_line(struct span *rest, struct span *line)
{
	while (span_next_line(rest, line))
		if (span_trim(*line).len > 0 && !script_is_comment(*line))
			return true;
	return false;
}

static bool is_tabbed_frame(struct span line)
{
	return span_starts(line, SPAN("\t")) && script_is_padded_address(script_word(line));
}

static bool has_all(const struct script_header *h, unsigned fields)
{
	return (h->fields & fields) == fields;
}

/* Without a call chain, perf pads the command to 16 columns and ends every field with a blank. */
static bool is_padded_header(struct span line)
{
	return line.len > 16 && line.ptr[0] == ' ' && line.ptr[15] != ' ' && line.ptr[16] == ' ' &&
	       span_ends(line, SPAN(" "));
}

bool script_recognise(struct span head)
{
	struct span rest = head, line, next;
	struct script_header h;

	if (memchr(head.ptr, '\0', head.len))
		return false;
	if (span_starts(head, SPAN("# ========")) && span_contains(head, SPAN("# captured on")))
		return true;
	if (!next_line(&rest, &line))
		return false;
	script_header_parse(line, true, &h);
	if (is_tabbed_frame(line) || is_padded_header(line) ||
	    (has_all(&h, SCRIPT_EVENT) && span_ends(line, SPAN(": "))) ||
	    (script_frame_find(h.rest, false).len > 0 && !ascii_is_digit(line.ptr[line.len - 1])) ||
	    (line.ptr[0] == ' ' && script_is_padded_address(script_word(h.rest)) &&
	     !span_contains(line, SPAN("`"))))
		return true;
	/* bpftrace prints frames in this style too, after the name of a map. */
	if (line.ptr[0] != '@' && next_line(&rest, &next) && is_tabbed_frame(next))
		return true;
	rest = head;
	for (int i = 0; i < 20 && next_line(&rest, &line); i++) {
		script_header_parse(line, true, &h);
		if (has_all(&h, SCRIPT_TIME) ||
		    (has_all(&h, SCRIPT_IDS | SCRIPT_EVENT) && span_trim(h.rest).len == 0))
			return true;
	}
	return false;
}

static bool shows_module(struct span text)
{
	struct script_frame frame;

	return script_frame_parse(text, true, &frame) && frame.module.len > 0 &&
	       (frame.module.ptr[0] == '[' || span_contains(frame.module, SPAN("/")));
}

struct script_layout script_layout_of(struct span head)
{
	struct script_layout layout = { .has_ids = true };
	size_t headers = 0, ids = 0, times = 0, events = 0, anchored = 0;
	struct span line;

	for (int i = 0; (i < SURVEYED_LINES || headers == 0) && next_line(&head, &line); i++) {
		struct script_source source;
		struct script_header h;

		layout.has_modules |= shows_module(line);
		if (line.ptr[0] == '\t') {
			layout.has_tabs = true;
			continue;
		}
		script_header_parse(line, true, &h);
		if (has_all(&h, SCRIPT_RECORD) || script_is_trailer(line) ||
		    (!has_all(&h, SCRIPT_TIME) && script_source_parse(line, &source)))
			continue;
		layout.has_modules |= shows_module(script_frame_find(h.rest, true));
		headers++;
		anchored += (h.fields & (SCRIPT_TIME | SCRIPT_EVENT)) != 0;
		if (!(h.fields & (SCRIPT_TIME | SCRIPT_EVENT)))
			script_header_parse(line, false, &h);
		else
			layout.has_ids &= has_all(&h, SCRIPT_IDS);
		ids += has_all(&h, SCRIPT_IDS);
		times += has_all(&h, SCRIPT_TIME);
		events += has_all(&h, SCRIPT_EVENT);
	}
	/* Majorities, so that a damaged line does not decide. */
	layout.headerless = headers == 0;
	headers = anchored > 0 ? anchored : headers;
	layout.has_ids &= anchored > 0;
	layout.required =
		(2 * times > headers ? SCRIPT_TIME : 0) | (2 * events > headers ? SCRIPT_EVENT : 0);
	if (!layout.required && 2 * ids > headers)
		layout.required = SCRIPT_IDS;
	return layout;
}

enum script_kind script_classify_frame(const struct script_layout *layout, struct span line,
				       struct script_frame *frame)
{
	struct span text = span_trim(line);
	bool is_frame = script_frame_parse(text, layout->has_modules, frame);

	if (text.len == 0)
		return SCRIPT_LINE_BLANK;
	if (memchr(text.ptr, '\r', text.len))
		return SCRIPT_LINE_BAD;
	if (!is_frame)
		return script_is_trailer(line) ? SCRIPT_LINE_TRAILER : SCRIPT_LINE_BAD;
	if (layout->has_modules && !frame->inlined && frame->module.len == 0)
		return SCRIPT_LINE_BARE_FRAME;
	return SCRIPT_LINE_FRAME;
}

/* -F +srccode prints "|12   code". */
static bool is_source_code(struct span line)
{
	return line.len > 1 && line.ptr[0] == '|' && ascii_is_digit(line.ptr[1]);
}

/* A physical address or page sizes, on the line after a call chain. */
static bool is_lone_value(struct span line)
{
	struct script_word word = script_word(line);

	return line.ptr[0] == ' ' && span_trim(word.rest).len <= 8 &&
	       (ascii_is_digit(word.text.ptr[0]) || script_is_padded_address(word) ||
		span_equal(word.text, SPAN("N/A")));
}

enum script_kind script_classify(const struct script_layout *layout, struct span line,
				 struct script_header *header)
{
	struct span text = span_trim(line);
	struct script_source source;
	struct script_frame frame;

	if (text.len == 0)
		return SCRIPT_LINE_BLANK;
	if (memchr(text.ptr, '\r', text.len) || memchr(text.ptr, '\0', text.len))
		return SCRIPT_LINE_BAD;
	if (line.ptr[0] == '\t')
		return script_classify_frame(layout, line, &frame);
	script_header_parse(line, layout->has_ids, header);
	if (!has_all(header, SCRIPT_TIME | SCRIPT_IDS) &&
	    (script_is_comment(line) || is_source_code(line)))
		return SCRIPT_LINE_COMMENT;
	if (has_all(header, SCRIPT_RECORD) || span_starts(text, SPAN("instruction trace error")))
		return SCRIPT_LINE_RECORD;
	if (!has_all(header, SCRIPT_TIME)) {
		if (script_source_parse(line, &source))
			return SCRIPT_LINE_SOURCE;
		if (script_is_trailer(line) ||
		    (layout->has_tabs && header->fields == 0 && is_lone_value(line)))
			return SCRIPT_LINE_TRAILER;
	}
	if (has_all(header, layout->required))
		return SCRIPT_LINE_HEADER;
	if (line.ptr[0] == ' ' && !has_all(header, SCRIPT_TIME))
		return script_classify_frame(layout, line, &frame);
	return line.ptr[0] == '#' ? SCRIPT_LINE_COMMENT : SCRIPT_LINE_BAD;
}
