#include "graph/path.h"

#include "base/simd.h"
#include "base/util.h"
#include "io/escape.h"

#define ARROW SPAN(" -> ")

struct path_bracket {
	char closer;
	size_t separators_before;
};

size_t path_quoted_length(struct span text)
{
	for (size_t i = 1; i < text.len; i += text.ptr[i] == '\\' ? 2 : 1)
		if (text.ptr[i] == '"')
			return i + 1;
	return 0;
}

/* In C++'s operator<< or operator->, and in Ruby's Foo#<=>, an angle is no bracket. */
static bool in_operator(struct span before)
{
	for (int i = 0; i < 2 && before.len > 0 && strchr("<>=-", before.ptr[before.len - 1]); i++)
		before.len--;
	return span_ends(before, SPAN("operator")) || span_ends(before, SPAN("#"));
}

/* Forgets the separators since the matching opener. A stray '<' in between is passed over. */
static void close_bracket(struct path_parts *parts, char closer)
{
	while (closer != '>' && parts->open.len > 0 && vec_last(&parts->open).closer == '>')
		parts->open.len--;
	if (parts->open.len > 0 && vec_last(&parts->open).closer == closer)
		parts->separators.len = parts->open.at[--parts->open.len].separators_before;
}

static bool starts_frame(const struct path_parts *parts, struct span path, size_t at)
{
	const char *start = path.ptr;

	if (parts->separators.len > 0)
		start = vec_last(&parts->separators).ptr + vec_last(&parts->separators).len;
	while (at > 0 && ascii_is_blank(path.ptr[at - 1]))
		at--;
	return parts->open.len == 0 && path.ptr + at <= start;
}

/* Deals with the special character at *at, and moves *at to the end of a quotation. */
static int scan_special(struct path_parts *parts, struct span path, size_t *at, struct diag *diag)
{
	struct span before = span_head(path, *at), rest = span_from(path, *at);
	char c = rest.ptr[0];

	if (c == '>' && *at >= 2 && span_starts(span_from(path, *at - 2), ARROW))
		return vec_push(&parts->separators, ((struct span){ rest.ptr - 2, ARROW.len }),
				diag);
	if (c == ';')
		return vec_push(&parts->separators, span_head(rest, 1), diag);
	if (c == '"') {
		size_t len = starts_frame(parts, path, *at) ? path_quoted_length(rest) : 1;

		if (len == 0)
			return diag_set(diag, "a quote is not closed in '%.*s'", SPAN_SHOWN(path));
		*at += len - 1;
	} else if ((c == '<' || c == '>') &&
		   (in_operator(before) || span_ends(before, SPAN("-")))) {
		return 0;
	} else if (c == '(' || c == '[' || c == '{' || c == '<') {
		struct path_bracket bracket = { (char)(c + (c == '(' ? 1 : 2)),
						parts->separators.len };

		return vec_push(&parts->open, bracket, diag);
	} else {
		close_bracket(parts, c);
	}
	return 0;
}

/* Marks the quotes, semicolons and brackets among the SIMD_WIDTH bytes from `at` on. */
static uint32_t find_specials(struct span path, size_t at)
{
	size_t start = path.len < SIMD_WIDTH ? 0 : MIN(at, path.len - SIMD_WIDTH);
	bytes16 c = { 0 };

	if (path.len < SIMD_WIDTH)
		memcpy(&c, path.ptr, path.len);
	else
		c = simd_load(path.ptr + start);
	return simd_mask((c == '"') | (c == ';') | ((c | 1) == ')') | ((c | 2) == '>') |
			 ((c | 0x20) == '{') | ((c | 0x20) == '}')) >>
	       (at - start);
}

static int find_separators(struct path_parts *parts, struct span path, struct diag *diag)
{
	size_t next = 0;

	parts->separators.len = parts->open.len = 0;
	for (size_t block = 0; block < path.len; block += SIMD_WIDTH) {
		for (uint32_t left = find_specials(path, block); left != 0; left &= left - 1) {
			size_t at = block + (size_t)__builtin_ctz(left);

			if (at < next)
				continue;
			if (scan_special(parts, path, &at, diag) < 0)
				return -1;
			next = at + 1;
		}
	}
	return 0;
}

int path_split(struct path_parts *parts, struct span path, struct diag *diag)
{
	const char *start = path.ptr;
	size_t separator_len = 1;

	parts->frames.len = 0;
	if (find_separators(parts, path, diag) < 0)
		return -1;
	for (size_t i = 0; i < parts->separators.len; i++)
		separator_len = MAX(separator_len, parts->separators.at[i].len);
	if (vec_push(&parts->separators, ((struct span){ path.ptr + path.len, separator_len }),
		     diag) < 0)
		return -1;
	for (size_t i = 0; i < parts->separators.len; i++) {
		struct span separator = parts->separators.at[i], frame = { start, 0 };

		if (separator.len != separator_len)
			continue;
		if (separator.ptr > start)
			frame = span_trim((struct span){ start, (size_t)(separator.ptr - start) });
		if (frame.len == 0)
			return diag_set(diag, "a frame is empty in '%.*s'", SPAN_SHOWN(path));
		if (vec_push(&parts->frames, frame, diag) < 0)
			return -1;
		if (i + 1 < parts->separators.len)
			start = separator.ptr + separator.len;
	}
	return 0;
}

void path_add_quoted(struct buffer *out, struct span name)
{
	buffer_add_char(out, '"');
	for (size_t i = 0; i < name.len; i++) {
		buffer_add_repeated(out, '\\', name.ptr[i] == '"');
		escape_tsv(out, span_head(span_from(name, i), 1));
	}
	buffer_add_char(out, '"');
}

void path_add_name(struct buffer *out, struct span name)
{
	bool is_plain = true;

	for (size_t i = 0; i < name.len; i++)
		is_plain &= (unsigned char)name.ptr[i] > ' ' &&
			    !strchr("\"\\;:@-()[]{}<>", name.ptr[i]);
	if (is_plain)
		buffer_add(out, name);
	else
		path_add_quoted(out, name);
}

void path_parts_free(struct path_parts *parts)
{
	vec_free(&parts->frames);
	vec_free(&parts->separators);
	vec_free(&parts->open);
}
