#include "io/escape.h"

#include "base/simd.h"
#include "base/utf8.h"
#include "base/util.h"

static const char special[] = "\t\n\r\\\"", letters[] = "tnr\\\"";

static void add_escape(struct buffer *out, char c)
{
	buffer_add_char(out, '\\');
	buffer_add_char(out, letters[strchr(special, c) - special]);
}

/* How many leading bytes are printable ASCII, and none of the marks. Inlined, they are constants.
 */
__attribute__((always_inline)) static inline size_t plain_length(struct span text,
								 const char *marks)
{
	size_t at = 0;

	for (; at < text.len; at += SIMD_WIDTH) {
		bytes16 c = { 0 }, stops;

		if (text.len - at >= SIMD_WIDTH)
			c = simd_load(text.ptr + at);
		else
			memcpy(&c, text.ptr + at, text.len - at);
		stops = (c < ' ') | (c == 0x7f);
#pragma GCC unroll 8
		for (size_t i = 0; i < strlen(marks); i++)
			stops |= c == (signed char)marks[i];
		if (simd_mask(stops) != 0)
			return at + (size_t)__builtin_ctz(simd_mask(stops));
	}
	return at;
}

/* Moves those bytes from *text to *out. Returns whether any text is left. */
__attribute__((always_inline)) static inline bool add_plain(struct buffer *out, struct span *text,
							    const char *marks)
{
	size_t plain = plain_length(*text, marks);

	buffer_add(out, span_head(*text, plain));
	*text = span_from(*text, plain);
	return text->len > 0;
}

static bool is_tsv_special(char c)
{
	return c == '\t' || c == '\n' || c == '\r' || c == '\\';
}

static bool may_need_escape(const char *at)
{
	bytes16 c = simd_load(at);

	return simd_mask((c == '\\') | ((c & ~15) == 0)) != 0;
}

void escape_tsv(struct buffer *out, struct span text)
{
	size_t start = 0, at = 0;

	while (at < text.len && text.len >= SIMD_WIDTH &&
	       !may_need_escape(text.ptr + MIN(at, text.len - SIMD_WIDTH)))
		at += SIMD_WIDTH;
	for (; at < text.len; at++) {
		if (!is_tsv_special(text.ptr[at]))
			continue;
		buffer_add(out, span_from(span_head(text, at), start));
		add_escape(out, text.ptr[at]);
		start = at + 1;
	}
	buffer_add(out, span_from(text, start));
}

void unescape_tsv(struct buffer *out, struct span text)
{
	for (size_t i = 0; i < text.len; i++) {
		const char *letter = NULL;

		if (text.ptr[i] == '\\' && i + 1 < text.len)
			letter = memchr(letters, text.ptr[i + 1], sizeof letters - 1);
		buffer_add_char(out, *(letter ? &special[letter - letters] : &text.ptr[i]));
		i += letter != NULL;
	}
}

/* A lone sign, such as the name of stdin, is not one, nor is a signed number. */
static bool looks_like_formula(struct span text)
{
	text = span_trim(text);
	if (text.len == 0 || (text.ptr[0] != '+' && text.ptr[0] != '-'))
		return text.len > 0 && (text.ptr[0] == '=' || text.ptr[0] == '@');
	for (size_t i = 1; i < text.len; i++)
		if (!ascii_is_digit(text.ptr[i]) && text.ptr[i] != '.')
			return true;
	return false;
}

static bool needs_quotes(struct span text)
{
	uint32_t c;

	for (size_t i = plain_length(text, ",\""); i < text.len; i++)
		if (text.ptr[i] == ',' || text.ptr[i] == '"' || text.ptr[i] == '\r' ||
		    text.ptr[i] == '\n')
			return true;
	if (text.len == 0 || span_equal(text, SPAN("\\.")))
		return text.len > 0;
	c = utf8_next(&text);
	return utf8_is_space(c);
}

void escape_csv(struct buffer *out, struct span text)
{
	bool quoted = needs_quotes(text);

	buffer_add_repeated(out, '"', quoted);
	buffer_add_repeated(out, '\'', looks_like_formula(text));
	for (struct span before; span_cut(text, '"', &before, &text);) {
		buffer_add(out, before);
		buffer_add(out, SPAN("\"\""));
	}
	buffer_add(out, text);
	buffer_add_repeated(out, '"', quoted);
}

void escape_visible(struct buffer *out, struct span text)
{
	for (; add_plain(out, &text, ""); text = span_from(text, 1)) {
		unsigned char c = (unsigned char)text.ptr[0];

		if (c < ' ' || c == 0x7f)
			buffer_printf(out, "\\x%02x", c);
		else
			buffer_add_char(out, text.ptr[0]);
	}
}

void escape_json(struct buffer *out, struct span text)
{
	buffer_add_char(out, '"');
	while (add_plain(out, &text, "\"\\")) {
		const char *start = text.ptr;
		uint32_t c = utf8_next(&text);

		if (c == '"' || c == '\\')
			add_escape(out, *start);
		else if (c < ' ' || c == UTF8_REPLACEMENT)
			buffer_printf(out, "\\u%04x", c);
		else
			buffer_add(out, (struct span){ start, (size_t)(text.ptr - start) });
	}
	buffer_add_char(out, '"');
}

void escape_xml(struct buffer *out, struct span text)
{
	while (add_plain(out, &text, "<>&\"'")) {
		const char *start = text.ptr;
		uint32_t c = utf8_next(&text);

		if (c == '<' || c == '>')
			buffer_add(out, c == '<' ? SPAN("&lt;") : SPAN("&gt;"));
		else if (c == '&' || c == '"')
			buffer_add(out, c == '&' ? SPAN("&amp;") : SPAN("&quot;"));
		else if (c == '\'' || c == '\t' || c == '\n' || c == '\r')
			buffer_printf(out, "&#%u;", c);
		else if (c < 0xa0 || (c >= UTF8_REPLACEMENT && c <= 0xffff))
			buffer_add(out, SPAN("\xef\xbf\xbd"));
		else
			buffer_add(out, (struct span){ start, (size_t)(text.ptr - start) });
	}
}
