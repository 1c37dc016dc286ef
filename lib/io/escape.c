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

	for (size_t i = 0; i < text.len; i++)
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
	for (size_t i = 0; i < text.len; i++) {
		unsigned char c = (unsigned char)text.ptr[i];

		if (c < ' ' || c == 0x7f)
			buffer_printf(out, "\\x%02x", c);
		else
			buffer_add_char(out, text.ptr[i]);
	}
}

void escape_json(struct buffer *out, struct span text)
{
	buffer_add_char(out, '"');
	while (text.len > 0) {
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

static bool is_plain_xml(char c)
{
	return c >= ' ' && c < 0x7f && c != '<' && c != '>' && c != '&' && c != '"' && c != '\'';
}

void escape_xml(struct buffer *out, struct span text)
{
	while (text.len > 0) {
		size_t plain = 0;
		const char *start;
		uint32_t c;

		while (plain < text.len && is_plain_xml(text.ptr[plain]))
			plain++;
		buffer_add(out, span_head(text, plain));
		text = span_from(text, plain);
		if (text.len == 0)
			break;
		start = text.ptr;
		c = utf8_next(&text);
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
