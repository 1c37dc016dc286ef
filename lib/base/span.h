/* span.h: borrowed runs of bytes. None of these functions depends on the locale. */
#ifndef CSG_BASE_SPAN_H
#define CSG_BASE_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
	const char *ptr; /* not NULL, and not followed by a NUL unless its source says so */
	size_t len;
};

#define SPAN(literal) ((struct span){ "" literal, sizeof(literal) - 1 })
/* For "%.*s" in messages, which show at most 300 bytes of it. */
#define SPAN_SHOWN(s) (int)((s).len < 300 ? (s).len : 300), (s).ptr

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

/* Both need n <= s.len. */
static inline struct span span_head(struct span s, size_t n)
{
	return (struct span){ s.ptr, n };
}

static inline struct span span_from(struct span s, size_t n)
{
	return (struct span){ s.ptr + n, s.len - n };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0;
}

static inline bool span_starts(struct span s, struct span prefix)
{
	return s.len >= prefix.len && memcmp(s.ptr, prefix.ptr, prefix.len) == 0;
}

static inline bool span_ends(struct span s, struct span suffix)
{
	return s.len >= suffix.len && span_equal(span_from(s, s.len - suffix.len), suffix);
}

/* The first place of part in s, or NULL. On short lines memmem's set-up outweighs its search. */
static inline const char *span_find(struct span s, struct span part)
{
	enum { FEW_TRIES = 4 };

	for (int tries = 0; part.len > 0 && tries < FEW_TRIES; tries++) {
		const char *at = memchr(s.ptr, part.ptr[0], s.len);

		if (!at || span_starts(s = span_from(s, (size_t)(at - s.ptr)), part))
			return at;
		s = span_from(s, 1);
	}
	return memmem(s.ptr, s.len, part.ptr, part.len);
}

static inline bool span_contains(struct span s, struct span part)
{
	return span_find(s, part) != NULL;
}

static inline bool ascii_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* True for one or more digits, and nothing else. */
static inline bool span_is_digits(struct span s)
{
	for (size_t i = 0; i < s.len; i++)
		if (!ascii_is_digit(s.ptr[i]))
			return false;
	return s.len > 0;
}

static inline bool ascii_is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline struct span span_trim(struct span s)
{
	while (s.len > 0 && ascii_is_blank(s.ptr[0]))
		s = span_from(s, 1);
	while (s.len > 0 && ascii_is_blank(s.ptr[s.len - 1]))
		s.len--;
	return s;
}

/* Bytewise order, with a prefix first. */
int span_compare(struct span a, struct span b);
/* Split at the first or last separator. Without one they return false and write nothing. */
bool span_cut(struct span s, char separator, struct span *before, struct span *after);
bool span_cut_last(struct span s, char separator, struct span *before, struct span *after);
/* Takes the next field, or line less its LF or CRLF, off *rest. False when *rest is empty. */
bool span_next(struct span *rest, char separator, struct span *field);
bool span_next_line(struct span *rest, struct span *line);
/* The first lines that have a line end, each with it. Returns how many, up to `most`. */
size_t span_whole_lines(struct span text, struct span *lines, size_t most);
/* Whether it has a byte below the tab, as text does not. */
bool span_is_binary(struct span s);
/* What follows the last slash. */
struct span span_basename(struct span path);
/* The whole span must be the number; false on overflow too. */
bool span_to_u64(struct span s, uint64_t *out);
bool span_to_i64(struct span s, int64_t *out);
bool span_hex_to_u64(struct span s, uint64_t *out);

#endif
