/* word.h: the runs of text that may be a symbol: letters, digits, "_", "$" and ".". */
#ifndef CSG_SYMBOL_WORD_H
#define CSG_SYMBOL_WORD_H

#include "base/span.h"

/* Of the word that text starts with; 0 if it starts with none. */
size_t word_length(struct span text);
/* How many bytes come before the first word. */
size_t word_gap(struct span text);

/* Of the first word, or else of the first byte. */
static inline size_t word_piece(struct span text)
{
	size_t len = word_length(text);

	return len > 0 ? len : text.len > 0;
}

#endif
