/* The general way: a line in any spelling that JSON allows. */
#include <jansson.h>
#include <stdio.h>

#include "base/utf8.h"
#include "formats/evobench/line.h"

#define NAME(literal) { literal, sizeof(literal) - 1 }

const struct span evo_kind_names[EVO_BLANK] = {
	[EVO_SCOPE_START] = NAME("TS"),
	[EVO_SCOPE_END] = NAME("TE"),
	[EVO_POINT] = NAME("T"),
	[EVO_FLUSH] = NAME("TIO"),
	[EVO_THREAD_START] = NAME("TThreadStart"),
	[EVO_THREAD_END] = NAME("TThreadEnd"),
	[EVO_PROCESS_START] = NAME("TStart"),
	[EVO_PROCESS_END] = NAME("TEnd"),
	[EVO_KEY_VALUE] = NAME("KeyValue"),
	[EVO_START] = NAME("Start"),
	[EVO_METADATA] = NAME("Metadata"),
};

void evo_texts_free(struct evo_texts *t)
{
	strtab_free(&t->texts);
	strtab_free(&t->spellings);
	vec_free(&t->spelled);
	buffer_free(&t->scratch);
	t->bytes = 0;
}

/* The length of the character that starts non-empty text, or 0 if that is not UTF-8. */
static size_t character_length(struct span text)
{
	struct span rest = text;

	if (utf8_next(&rest) == UTF8_REPLACEMENT && text.len - rest.len == 1)
		return 0;
	return text.len - rest.len;
}

static bool is_utf8(struct span text)
{
	for (size_t len; text.len > 0; text = span_from(text, len))
		if ((len = character_length(text)) == 0)
			return false;
	return true;
}

/*
 * Where char is signed, evobench escapes each byte above 127 as a character of its own. Elsewhere
 * it writes them as they are, so a byte that is not UTF-8 is read as that same character.
 */
static json_t *load(struct buffer *scratch, struct span text, json_error_t *error)
{
	if (!is_utf8(text)) {
		scratch->len = 0;
		for (size_t len; text.len > 0; text = span_from(text, MAX(len, 1))) {
			if ((len = character_length(text)) > 0)
				buffer_add(scratch, span_head(text, len));
			else
				buffer_add_code_point(scratch, (unsigned char)*text.ptr);
		}
		text = buffer_span(scratch);
	}
	return json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
}

/* Undoes that escaping, if every character is a byte and those bytes are UTF-8. */
static struct span repaired(struct buffer *scratch, struct span text)
{
	scratch->len = 0;
	for (struct span rest = text; rest.len > 0;) {
		uint32_t c = utf8_next(&rest);

		if (c > 0xff)
			return text;
		buffer_add_char(scratch, (char)c);
	}
	return is_utf8(buffer_span(scratch)) ? buffer_span(scratch) : text;
}

static int add_text(struct evo_texts *t, struct span text, uint32_t *id, struct diag *diag)
{
	int rc = buffer_check(&t->scratch, diag) < 0 ? -1 : strtab_add(&t->texts, text, id, diag);

	if (rc > 0)
		t->bytes += text.len + 4 * sizeof text;
	return rc < 0 ? -1 : 0;
}

static int add_string(struct evo_texts *t, const json_t *string, uint32_t *id, struct diag *diag)
{
	struct span text = { json_string_value(string), json_string_length(string) };

	return add_text(t, repaired(&t->scratch, text), id, diag);
}

static bool is_plain(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((signed char)text.ptr[i] < ' ' || text.ptr[i] == '\\')
			return false;
	return true;
}

int evo_add_quoted(struct evo_texts *t, struct span quoted, uint32_t *id, struct diag *diag)
{
	struct span inside = { quoted.ptr + 1, quoted.len - 2 };
	json_t *string;
	int rc;

	if (is_plain(inside))
		return add_text(t, inside, id, diag) < 0 ? -1 : 1;
	if (!(string = load(&t->scratch, quoted, NULL)))
		return 0;
	rc = add_string(t, string, id, diag);
	json_decref(string);
	return rc < 0 ? -1 : 1;
}

/* A message's members, and the first of them that was at fault. */
struct fields {
	const json_t *object;
	const char *bad;
};

static void blame(struct fields *f, const char *key)
{
	if (!f->bad)
		f->bad = key;
}

static bool has(const struct fields *f, const char *key)
{
	const json_t *value = json_object_get(f->object, key);

	return value && !json_is_null(value);
}

static uint64_t whole_number(struct fields *f, const char *key, uint64_t most)
{
	const json_t *value = json_object_get(f->object, key);
	double real = json_real_value(value);
	int64_t number = -1;

	if (json_is_integer(value))
		number = json_integer_value(value);
	else if (json_is_real(value) && real >= 0 && real <= 0x1p53 &&
		 real == (double)(int64_t)real)
		number = (int64_t)real;
	if (number >= 0 && (uint64_t)number <= most)
		return (uint64_t)number;
	blame(f, key);
	return 0;
}

static const json_t *string_at(struct fields *f, const char *key)
{
	const json_t *value = json_object_get(f->object, key);

	if (!json_is_string(value))
		blame(f, key);
	return value;
}

static void read_clock(struct fields *f, const char *key, enum measure measure, struct reading *out)
{
	struct fields clock = { .object = json_object_get(f->object, key) };
	bool is_fine = measure == MEASURE_REAL;
	uint64_t seconds = whole_number(&clock, "sec", INT64_MAX);
	uint64_t fraction = whole_number(&clock, is_fine ? "nsec" : "usec", INT64_MAX);

	if (clock.bad || !evo_time(seconds, fraction, is_fine ? 1 : 1000, &out->values[measure]))
		blame(f, key);
	out->measures |= 1U << measure;
}

static void read_timed(struct fields *f, struct evo_line *out)
{
	out->pid = (uint32_t)whole_number(f, "pid", UINT32_MAX);
	out->number = has(f, "n") ? whole_number(f, "n", INT64_MAX) : 1;
	read_clock(f, "r", MEASURE_REAL, &out->at);
	read_clock(f, "u", MEASURE_USER, &out->at);
	read_clock(f, "s", MEASURE_SYSTEM, &out->at);
	if (has(f, "nvcsw") && has(f, "nivcsw")) {
		out->at.values[MEASURE_SWITCHES] =
			(int64_t)(whole_number(f, "nvcsw", INT64_MAX / 2) +
				  whole_number(f, "nivcsw", INT64_MAX / 2));
		out->at.measures |= 1U << MEASURE_SWITCHES;
	}
}

static int refuse(struct evo_texts *t, const char *before, const char *detail, const char *after,
		  struct evo_line *out, struct diag *diag)
{
	char cause[300];

	snprintf(cause, sizeof cause, "%s%.200s%s", before, detail, after);
	*out = (struct evo_line){ .kind = EVO_BAD };
	return add_text(t, span_of(cause), &out->name, diag);
}

static int read_message(struct evo_texts *t, json_t *root, struct evo_line *out, struct diag *diag)
{
	void *member = json_object_iter(root);
	struct fields f = { .object = json_object_iter_value(member) };
	const json_t *name = NULL, *value = NULL;
	const char *key = json_object_iter_key(member);

	if (json_object_size(root) != 1 || !json_is_object(f.object))
		return refuse(t, "not an object that holds one message", "", "", out, diag);
	while (out->kind < EVO_BLANK && !span_equal(evo_kind_names[out->kind], span_of(key)))
		out->kind++;
	if (out->kind == EVO_BLANK)
		return refuse(t, "unknown kind of message '", key, "'", out, diag);
	if (out->kind == EVO_START)
		out->number = whole_number(&f, "evobench_log_version", INT64_MAX);
	if (out->kind <= EVO_KEY_VALUE) {
		name = string_at(&f, out->kind == EVO_KEY_VALUE ? "k" : "pn");
		out->tid = (uint32_t)whole_number(&f, "tid", UINT32_MAX);
	}
	if (out->kind == EVO_KEY_VALUE)
		value = string_at(&f, "v");
	if (out->kind < EVO_KEY_VALUE)
		read_timed(&f, out);
	if (f.bad)
		return refuse(t, "\"", f.bad, "\" is missing, of the wrong type or out of range",
			      out, diag);
	if (name && add_string(t, name, &out->name, diag) < 0)
		return -1;
	return value ? add_string(t, value, &out->value, diag) : 0;
}

int evo_parse_json(struct evo_texts *t, struct span line, struct evo_line *out, struct diag *diag)
{
	json_error_t error;
	json_t *root;
	int rc;

	*out = (struct evo_line){ 0 };
	if (span_trim(line).len == 0) {
		out->kind = EVO_BLANK;
		return 0;
	}
	if (!(root = load(&t->scratch, line, &error)))
		return refuse(t, "the line is cut off or is not JSON: ", error.text, "", out, diag);
	rc = read_message(t, root, out, diag);
	json_decref(root);
	return rc;
}
