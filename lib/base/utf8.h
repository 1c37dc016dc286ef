/* utf8.h: stepping through text by code point, whatever the locale. */
#ifndef CSG_BASE_UTF8_H
#define CSG_BASE_UTF8_H

#include "base/span.h"

#define UTF8_REPLACEMENT 0xfffdU

/* Takes one code point off non-empty *text. A byte that starts none gives UTF8_REPLACEMENT. */
uint32_t utf8_next(struct span *text);
size_t utf8_count(struct span text);

#endif
