/* utf8.h: stepping through text by code point, whatever the locale. */
#ifndef CSG_BASE_UTF8_H
#define CSG_BASE_UTF8_H

#include "base/span.h"

#define UTF8_REPLACEMENT 0xfffdU

/* Takes one code point off non-empty *text. A byte that starts none gives UTF8_REPLACEMENT. */
uint32_t utf8_next(struct span *text);
size_t utf8_count(struct span text);

/* Unicode's White_Space property. */
static inline bool utf8_is_space(uint32_t c)
{
	if (c < 0x1680)
		return c == 0x20 || (c >= 0x09 && c <= 0x0d) || c == 0x85 || c == 0xa0;
	return c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029 ||
	       c == 0x202f || c == 0x205f || c == 0x3000;
}

#endif
