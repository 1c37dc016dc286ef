/*
 * template.h: a frame line less its address and offset. A function has many lines but one
 * template, so a table of templates stays in the processor's cache where one of lines would not.
 * A template is itself a frame line, with zeros for both numbers and a mark that no line has.
 *
 * The texts here must be followed by SIMD_WIDTH readable bytes, as those of a block are.
 */
#ifndef CSG_FORMATS_PERF_SCRIPT_TEMPLATE_H
#define CSG_FORMATS_PERF_SCRIPT_TEMPLATE_H

#include "base/buffer.h"
#include "base/simd.h"
#include "formats/perf_script/frame.h"

#define TEMPLATE_MARK SPAN("\n0 ")

/* perf prints a tab, the padded address and a space. */
enum { TEMPLATE_ADDRESS_END = SIMD_WIDTH + 2 };

static inline size_t template_digits(struct span text)
{
	return MIN((size_t)__builtin_ctz(~simd_hex_mask(simd_load(text.ptr))), text.len);
}

/* Eight digits, one a byte, with the first in the lowest. */
static inline uint64_t template_join_digits(uint64_t x)
{
	x = (x << 4 | x >> 8) & 0x00ff00ff00ff00ffU;
	x = (x << 8 | x >> 16) & 0x0000ffff0000ffffU;
	return (x << 16 | x >> 32) & 0xffffffffU;
}

/* False unless the text begins with an address as perf prints it in a call chain. */
static inline bool template_take_address(struct span *text, uint64_t *address)
{
	if (text->len < TEMPLATE_ADDRESS_END || text->ptr[0] != '\t' ||
	    text->ptr[TEMPLATE_ADDRESS_END - 1] != ' ')
		return false;
	bytes16 b = simd_load(text->ptr + 1), digits = (b & 15) + ((b >= 'a') & 9);
	uint32_t blanks = simd_mask(b == ' '), hex = simd_hex_mask(b);

	if (hex == 0 || (hex | blanks) != UINT16_MAX || (blanks & (blanks + 1)) != 0)
		return false;
	*address = template_join_digits(load_le64(&digits)) << 32 |
		   template_join_digits(load_le64((const char *)&digits + 8));
	*text = span_from(*text, TEMPLATE_ADDRESS_END);
	return true;
}

/*
 * The template of what follows the address of a line. Returns where the zero of its offset is, or
 * 0 if it has none.
 */
static inline uint32_t template_make(struct buffer *out, struct span rest)
{
	const char *plus = span_find(rest, SPAN("+0x"));
	size_t stem = plus ? (size_t)(plus - rest.ptr) + strlen("+0x") : 0;
	size_t digits = plus ? template_digits(span_from(rest, stem)) : 0;

	out->len = 0;
	buffer_add(out, TEMPLATE_MARK);
	if (digits == 0) {
		buffer_add(out, rest);
		return 0;
	}
	buffer_add(out, span_head(rest, stem));
	buffer_add_char(out, '0');
	buffer_add(out, span_from(rest, stem + digits));
	return (uint32_t)(TEMPLATE_MARK.len + stem);
}

/* If *rest, which follows an address, begins with a line of this template, takes that off. */
static inline bool template_take(struct span *rest, struct span template, uint32_t zero_at)
{
	struct span text = *rest, tail = span_from(template, TEMPLATE_MARK.len);

	if (zero_at > 0) {
		struct span stem = span_head(tail, zero_at - TEMPLATE_MARK.len);
		size_t digits;

		if (!span_starts(text, stem) ||
		    (digits = template_digits(span_from(text, stem.len))) == 0)
			return false;
		text = span_from(text, stem.len + digits);
		tail = span_from(template, zero_at + 1);
	}
	if (!span_starts(text, tail))
		return false;
	*rest = span_from(text, tail.len);
	return true;
}

#endif
