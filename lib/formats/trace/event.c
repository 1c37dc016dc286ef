#include "formats/trace/event.h"

#include <stdio.h>

#include "base/util.h"

enum { ARGUMENTS = EVENT_FIELDS, ID_OBJECT, OTHER };

static inline bool is_scalar(int token)
{
	return token >= JSON_TOKEN_STRING;
}

static int member_named(struct span key)
{
	static const struct {
		char key[7];
		unsigned char len, member;
	} members[] = {
		{ "pid", 3, EVENT_PID },  { "tid", 3, EVENT_TID },	  { "ts", 2, EVENT_TIME },
		{ "ph", 2, EVENT_PHASE }, { "dur", 3, EVENT_DURATION },	  { "name", 4, EVENT_NAME },
		{ "args", 4, ARGUMENTS }, { "cat", 3, EVENT_CATEGORY },	  { "id", 2, EVENT_ID },
		{ "id2", 3, ID_OBJECT },  { "scope", 5, EVENT_ID_SCOPE },
	};

#pragma GCC unroll 16
	for (size_t i = 0; i < COUNT_OF(members); i++)
		if (key.len == members[i].len &&
		    memcmp(key.ptr, members[i].key, members[i].len) == 0)
			return members[i].member;
	return OTHER;
}

static inline struct event_text keep(struct trace_event *e, struct span text)
{
	buffer_add(&e->text, text);
	return (struct event_text){ e->text.len - text.len, text.len };
}

/* The name of an argument, as the way to it through objects and arrays. */
struct argument_name {
	char text[EVENT_MAX_ARGUMENT_NAME];
	size_t len; /* above the size of text if it does not fit */
	struct {
		size_t len;
		uint64_t next_index;
		bool is_array;
	} levels[JSON_SCAN_MAX_DEPTH];
};

static void name_member(struct argument_name *name, unsigned level, struct span member)
{
	size_t start = name->levels[level].len + (level > 0);

	name->len = start + member.len;
	if (name->len > sizeof name->text)
		return;
	if (level > 0)
		name->text[start - 1] = '.';
	memcpy(name->text + start, member.ptr, member.len);
}

static void name_element(struct argument_name *name, unsigned level)
{
	char digits[24];

	snprintf(digits, sizeof digits, "%" PRIu64, name->levels[level].next_index++);
	name_member(name, level, span_of(digits));
}

static void open_level(struct argument_name *name, unsigned level, bool is_array)
{
	name->levels[level].len = name->len;
	name->levels[level].next_index = 0;
	name->levels[level].is_array = is_array;
}

static int read_arguments(struct trace_event *e, struct json_scanner *s, struct diag *diag)
{
	const unsigned top = s->depth;
	struct argument_name name;

	name.len = 0;
	open_level(&name, 0, false);
	while (s->depth >= top) {
		unsigned level = s->depth - top;
		int token = json_scan_next(s, diag);

		if (token < 0)
			return -1;
		if (token == JSON_TOKEN_KEY)
			name_member(&name, level, s->text);
		else if (token != JSON_TOKEN_CLOSE && name.levels[level].is_array)
			name_element(&name, level);
		if (token == JSON_TOKEN_OBJECT || token == JSON_TOKEN_ARRAY)
			open_level(&name, level + 1, token == JSON_TOKEN_ARRAY);
		if (!is_scalar(token) || name.len > sizeof name.text)
			continue;
		if (vec_push(&e->arguments, keep(e, (struct span){ name.text, name.len }), diag) <
			    0 ||
		    vec_push(&e->arguments, keep(e, s->text), diag) < 0)
			return -1;
	}
	return 0;
}

/* {"local": ID} is an id within one process, and {"global": ID} is the same as "id". */
static int read_id_object(struct trace_event *e, struct json_scanner *s, struct diag *diag)
{
	enum event_field field = EVENT_ID;

	for (const unsigned top = s->depth; s->depth >= top;) {
		int token = json_scan_next(s, diag);

		if (token < 0)
			return -1;
		if (token == JSON_TOKEN_KEY)
			field = span_equal(s->text, SPAN("local")) ? EVENT_LOCAL_ID : EVENT_ID;
		else if (is_scalar(token))
			e->fields[field] = keep(e, s->text);
	}
	return 0;
}

static int read_member(struct trace_event *e, struct json_scanner *s, struct diag *diag)
{
	const unsigned depth = s->depth;
	int member = member_named(s->text), token = json_scan_next(s, diag);

	if (token < 0)
		return -1;
	if (is_scalar(token)) {
		if (member < EVENT_FIELDS && token != JSON_TOKEN_WORD)
			e->fields[member] = keep(e, s->text);
		return 0;
	}
	if (token == JSON_TOKEN_OBJECT && member == ARGUMENTS)
		return read_arguments(e, s, diag);
	if (token == JSON_TOKEN_OBJECT && member == ID_OBJECT)
		return read_id_object(e, s, diag);
	return json_scan_leave(s, depth, diag);
}

int trace_event_read(struct trace_event *e, struct json_scanner *s, struct diag *diag)
{
	int token;

	memset(e->fields, 0, sizeof e->fields);
	e->arguments.len = e->text.len = 0;
	e->line = s->line;
	while ((token = json_scan_next(s, diag)) == JSON_TOKEN_KEY)
		if (read_member(e, s, diag) < 0)
			return -1;
	return token < 0 ? -1 : buffer_check(&e->text, diag);
}

void trace_event_free(struct trace_event *e)
{
	vec_free(&e->arguments);
	buffer_free(&e->text);
}

struct span trace_event_argument(const struct trace_event *e, struct span name)
{
	for (size_t i = 0; i < e->arguments.len; i += 2)
		if (span_equal(trace_event_text(e, e->arguments.at[i]), name))
			return trace_event_text(e, e->arguments.at[i + 1]);
	return SPAN("");
}
