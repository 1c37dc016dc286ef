#include "io/json_scan.h"

#include "base/simd.h"
#include "base/utf8.h"
#include "base/util.h"

enum expected { VALUE, FIRST_VALUE, KEY, FIRST_KEY, COLON, COMMA };

/* In place of a token: it may go on past the bytes at hand. */
enum { NEEDS_MORE = -2 };
enum { READ_SIZE = 64 << 10 };

void json_scan_text(struct json_scanner *s, struct span text, const char *name, uint64_t line)
{
	*s = (struct json_scanner){ .text = SPAN(""), .line = line, .name = name };
	s->start = s->at = text.ptr;
	s->end = text.ptr + text.len;
}

void json_scan_input(struct json_scanner *s, struct input *in)
{
	json_scan_text(s, SPAN(""), in->name, in->line + 1);
	s->in = in;
}

void json_scan_free(struct json_scanner *s)
{
	buffer_free(&s->unescaped);
}

static int fault(struct json_scanner *s, const char *cause, struct diag *diag)
{
	s->malformed = true;
	return diag_line(diag, s->name, s->line, "bad JSON: %s", cause);
}

/* Doubling what is at hand keeps the rescanning of a long token linear. */
static int read_more(struct json_scanner *s, struct diag *diag)
{
	size_t kept = (size_t)(s->end - s->at), want = MAX(2 * kept, READ_SIZE);
	struct span bytes;

	if (kept > JSON_SCAN_MAX_TOKEN)
		return fault(s, "a string or number is longer than 64 MiB", diag);
	want = MIN(want, JSON_SCAN_MAX_TOKEN + 1);
	input_consume(s->in, (size_t)(s->at - s->start));
	if (input_peek(s->in, want, &bytes, diag) < 0)
		return -1;
	if (bytes.len < want)
		s->in = NULL;
	s->start = s->at = bytes.ptr;
	s->end = bytes.ptr + MIN(bytes.len, want);
	return 0;
}

/* The first quote, backslash or control character, or the end. */
static inline const char *skip_plain(const char *at, const char *end)
{
	for (; end - at >= SIMD_WIDTH; at += SIMD_WIDTH) {
		bytes16 bytes = simd_load(at);
		uint32_t stops = simd_mask((bytes == '"') | (bytes == '\\') | ((bytes & -32) == 0));

		if (stops)
			return at + __builtin_ctz(stops);
	}
	while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
		at++;
	return at;
}

/* Takes \uXXXX off *rest. */
static bool take_code_unit(struct span *rest, uint32_t *unit)
{
	uint64_t value;

	if (rest->len < 6 || !span_starts(*rest, SPAN("\\u")) ||
	    !span_hex_to_u64((struct span){ rest->ptr + 2, 4 }, &value))
		return false;
	*unit = (uint32_t)value;
	*rest = span_from(*rest, 6);
	return true;
}

/* *rest starts with a backslash and at least one more byte. */
static bool take_escape(struct span *rest, struct buffer *to)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = memchr(letters, rest->ptr[1], sizeof letters - 1);
	struct span after;
	uint32_t c, low;

	if (letter) {
		buffer_add_char(to, meanings[letter - letters]);
		*rest = span_from(*rest, 2);
		return true;
	}
	if (!take_code_unit(rest, &c))
		return false;
	after = *rest;
	if (c >> 10 == 0xd800 >> 10 && take_code_unit(&after, &low) && low >> 10 == 0xdc00 >> 10) {
		c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
		*rest = after;
	}
	if (!buffer_add_code_point(to, c))
		buffer_add_code_point(to, UTF8_REPLACEMENT);
	return true;
}

static int unescape(struct json_scanner *s, struct diag *diag)
{
	struct span rest = s->text;

	s->unescaped.len = 0;
	while (rest.len > 0) {
		size_t plain = (size_t)(skip_plain(rest.ptr, rest.ptr + rest.len) - rest.ptr);

		buffer_add(&s->unescaped, span_head(rest, plain));
		rest = span_from(rest, plain);
		if (rest.len > 0 && !take_escape(&rest, &s->unescaped))
			return fault(s, "a string has an unknown escape", diag);
	}
	s->text = buffer_span(&s->unescaped);
	return buffer_check(&s->unescaped, diag);
}

static inline int scan_string(struct json_scanner *s, struct diag *diag)
{
	const char *first = s->at + 1, *at = skip_plain(first, s->end);
	bool escaped = false;

	for (; at < s->end && *at == '\\'; at = skip_plain(at + 2, s->end)) {
		if (at + 1 == s->end)
			return NEEDS_MORE;
		escaped = true;
	}
	if (at == s->end)
		return NEEDS_MORE;
	if (*at != '"')
		return fault(s, "a string holds a line break or control character", diag);
	s->text = (struct span){ first, (size_t)(at - first) };
	s->at = at + 1;
	return escaped && unescape(s, diag) < 0 ? -1 : JSON_TOKEN_STRING;
}

/* False if there is no digit. */
static inline bool skip_digits(const char **at, const char *end)
{
	const char *first = *at, *next = first;

	while (next < end && ascii_is_digit(*next))
		next++;
	*at = next;
	return next > first;
}

/* Moves *at, which is before end, past a number or to the place where it goes wrong. */
static inline bool skip_number(const char **at, const char *end)
{
	*at += **at == '-';
	if (*at < end && **at == '0')
		++*at;
	else if (!skip_digits(at, end))
		return false;
	if (*at < end && **at == '.') {
		++*at;
		if (!skip_digits(at, end))
			return false;
	}
	if (*at == end || (**at | 0x20) != 'e')
		return *at == end || !ascii_is_digit(**at);
	++*at;
	*at += *at < end && (**at == '+' || **at == '-');
	return skip_digits(at, end);
}

static inline int take(struct json_scanner *s, size_t length, enum json_token token)
{
	s->text = (struct span){ s->at, length };
	s->at += length;
	return (int)token;
}

static inline int scan_number(struct json_scanner *s, struct diag *diag)
{
	const char *at = s->at;
	bool whole = skip_number(&at, s->end);

	if (at == s->end && (s->in || !whole || s->depth > 0))
		return NEEDS_MORE;
	if (!whole)
		return fault(s, "a number is malformed", diag);
	return take(s, (size_t)(at - s->at), JSON_TOKEN_NUMBER);
}

static int scan_word(struct json_scanner *s, struct diag *diag)
{
	struct span word = *s->at == 't'   ? SPAN("true")
			   : *s->at == 'f' ? SPAN("false")
					   : SPAN("null");
	size_t length = MIN(word.len, (size_t)(s->end - s->at));

	if (memcmp(s->at, word.ptr, length) != 0)
		return fault(s, "expected a value", diag);
	return length < word.len ? NEEDS_MORE : take(s, length, JSON_TOKEN_WORD);
}

static inline int open_container(struct json_scanner *s, bool object, struct diag *diag)
{
	if (s->depth == JSON_SCAN_MAX_DEPTH)
		return fault(s, "it nests more than 1024 deep", diag);
	s->closers[s->depth++] = object ? '}' : ']';
	s->expected = object ? FIRST_KEY : FIRST_VALUE;
	return take(s, 1, object ? JSON_TOKEN_OBJECT : JSON_TOKEN_ARRAY);
}

static inline int scan_value(struct json_scanner *s, struct diag *diag)
{
	char c = *s->at;
	int token;

	if (c == '"')
		token = scan_string(s, diag);
	else if (ascii_is_digit(c) || c == '-')
		token = scan_number(s, diag);
	else if (c == '{' || c == '[')
		return open_container(s, c == '{', diag);
	else
		token = scan_word(s, diag);
	if (token >= 0)
		s->expected = s->depth > 0 ? COMMA : VALUE;
	return token;
}

static inline int scan_key(struct json_scanner *s, struct diag *diag)
{
	int token = *s->at == '"' ? scan_string(s, diag) : fault(s, "expected a key", diag);

	if (token < 0)
		return token;
	s->expected = COLON;
	return JSON_TOKEN_KEY;
}

static inline int close_container(struct json_scanner *s)
{
	s->expected = --s->depth > 0 ? COMMA : VALUE;
	return take(s, 1, JSON_TOKEN_CLOSE);
}

static inline int scan_token(struct json_scanner *s, struct diag *diag)
{
	for (; s->at < s->end; s->at++) {
		char c = *s->at;

		if ((unsigned char)c <= ' ' && ascii_is_blank(c)) {
			s->line += c == '\n';
		} else if (s->expected == COLON) {
			if (c != ':')
				return fault(s, "expected a colon", diag);
			s->expected = VALUE;
		} else if (s->expected == VALUE) {
			return scan_value(s, diag);
		} else if (s->expected == KEY) {
			return scan_key(s, diag);
		} else if (c == s->closers[s->depth - 1]) {
			return close_container(s);
		} else if (s->expected != COMMA) {
			return s->expected == FIRST_KEY ? scan_key(s, diag) : scan_value(s, diag);
		} else if (c == ',') {
			s->expected = s->closers[s->depth - 1] == '}' ? KEY : VALUE;
		} else {
			return fault(s, "expected a comma or a closing bracket", diag);
		}
	}
	return NEEDS_MORE;
}

static int end_of_input(struct json_scanner *s, struct diag *diag)
{
	s->text = (struct span){ s->at, (size_t)(s->end - s->at) };
	if (s->depth == 0 && s->text.len == 0)
		return JSON_TOKEN_END;
	s->cut_off = s->malformed = true;
	return diag_line(diag, s->name, s->line, "the JSON is cut off");
}

int json_scan_next(struct json_scanner *s, struct diag *diag)
{
	for (;;) {
		int token = scan_token(s, diag);

		if (token != NEEDS_MORE)
			return token;
		if (!s->in)
			return end_of_input(s, diag);
		if (read_more(s, diag) < 0)
			return -1;
	}
}

int json_scan_leave(struct json_scanner *s, unsigned depth, struct diag *diag)
{
	while (s->depth > depth)
		if (json_scan_next(s, diag) < 0)
			return -1;
	return 0;
}

/* What follows the `e` of a number. Beyond the length of any token, its size does not matter. */
static int64_t exponent_of(const char *at, const char *end)
{
	bool negative = *at == '-';
	int64_t value = 0;

	for (at += !ascii_is_digit(*at); at < end; at++)
		value = MIN(value * 10 + (*at - '0'), INT32_MAX);
	return negative ? -value : value;
}

bool json_scan_scaled(struct span number, int power, int64_t *out)
{
	const char *at = number.ptr, *end = at + number.len, *point, *last;
	int64_t value = 0, wanted;

	if (number.len == 0 || !skip_number(&at, end) || at != end)
		return false;
	point = at = number.ptr + (number.ptr[0] == '-');
	skip_digits(&point, end);
	for (last = point; last < end && (*last | 0x20) != 'e';)
		last++;
	/* How many digits stand before the point once it has moved. */
	wanted = point - at + power + (last < end ? exponent_of(last + 1, end) : 0);
	for (; wanted > 0 && (at < last || value != 0); wanted--) {
		at += at == point && at < last;
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, at < last ? *at - '0' : 0, &value))
			return false;
		at += at < last;
	}
	at += at == point && at < last;
	if (wanted == 0 && at < last && *at >= '5' && __builtin_add_overflow(value, 1, &value))
		return false;
	*out = number.ptr[0] == '-' ? -value : value;
	return true;
}
