#include "symbol/word.h"

#include "base/simd.h"
#include "base/utf8.h"

/* Bit i says whether byte i is in a word, and bit SIMD_WIDTH + i whether it is not ASCII. */
static inline uint32_t classify(struct span text)
{
	bytes16 bytes = { 0 }, lower;

	if (text.len >= SIMD_WIDTH)
		bytes = simd_load(text.ptr);
	else
		memcpy(&bytes, text.ptr, text.len);
	lower = bytes | 0x20;
	return simd_mask(((lower >= 'a') & (lower <= 'z')) | ((bytes >= '0') & (bytes <= '9')) |
			 (bytes == '_') | (bytes == '$') | (bytes == '.')) |
	       simd_mask(bytes < 0) << SIMD_WIDTH;
}

/* Alphabets and ideographs count. Quotes, arrows, box drawing and bad UTF-8 do not. */
static size_t wide_letter_length(struct span text)
{
	struct span rest = text;
	uint32_t code = text.len > 0 && (unsigned char)text.ptr[0] >= 0x80 ? utf8_next(&rest) : 0;

	return (code >= 0xc0 && code < 0x2000) || (code >= 0x3040 && code < 0xd800)
		       ? text.len - rest.len
		       : 0;
}

size_t word_length(struct span text)
{
	size_t at = 0, step;

	do {
		step = (size_t)__builtin_ctz(~(classify(span_from(text, at)) & 0xffff));
		if (step < SIMD_WIDTH) {
			at += step;
			step = wide_letter_length(span_from(text, at));
		}
		at += step;
	} while (step > 0);
	return at;
}

size_t word_gap(struct span text)
{
	for (size_t at = 0; at < text.len;) {
		uint32_t classes = classify(span_from(text, at));
		unsigned step =
			(unsigned)__builtin_ctz(classes | classes >> SIMD_WIDTH | 1U << SIMD_WIDTH);

		at += step;
		if (step == SIMD_WIDTH)
			continue;
		if (classes >> step & 1 || wide_letter_length(span_from(text, at)) > 0)
			return at;
		at++;
	}
	return text.len;
}
