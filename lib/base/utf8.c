#include "base/utf8.h"

uint32_t utf8_next(struct span *text)
{
	static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
	uint32_t c = (unsigned char)text->ptr[0];
	size_t more = c >= 0xf0 ? 3 : c >= 0xe0 ? 2 : 1;

	*text = span_from(*text, 1);
	if (c < 0x80)
		return c;
	if (c < 0xc0 || c >= 0xf8 || more > text->len)
		return UTF8_REPLACEMENT;
	c &= 0x3fU >> more;
	for (size_t i = 0; i < more; i++) {
		if ((text->ptr[i] & 0xc0) != 0x80)
			return UTF8_REPLACEMENT;
		c = c << 6 | (text->ptr[i] & 0x3f);
	}
	if (c < least[more] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
		return UTF8_REPLACEMENT;
	*text = span_from(*text, more);
	return c;
}

size_t utf8_count(struct span text)
{
	size_t count = 0;

	for (; text.len > 0; count++)
		utf8_next(&text);
	return count;
}
