#include "base/span.h"

#include "base/simd.h"
#include "base/util.h"

enum { MASK_BYTES = 64 };

int span_compare(struct span a, struct span b)
{
	int order = memcmp(a.ptr, b.ptr, MIN(a.len, b.len));

	return order != 0 ? order : COMPARE(a.len, b.len);
}

static bool cut_at(struct span s, const char *at, struct span *before, struct span *after)
{
	if (!at)
		return false;
	*before = span_head(s, (size_t)(at - s.ptr));
	*after = span_from(s, (size_t)(at - s.ptr) + 1);
	return true;
}

bool span_cut(struct span s, char separator, struct span *before, struct span *after)
{
	return cut_at(s, memchr(s.ptr, separator, s.len), before, after);
}

bool span_cut_last(struct span s, char separator, struct span *before, struct span *after)
{
	return cut_at(s, memrchr(s.ptr, separator, s.len), before, after);
}

bool span_next(struct span *rest, char separator, struct span *field)
{
	if (rest->len == 0)
		return false;
	if (!span_cut(*rest, separator, field, rest)) {
		*field = *rest;
		*rest = span_from(*rest, rest->len);
	}
	return true;
}

bool span_next_line(struct span *rest, struct span *line)
{
	if (!span_next(rest, '\n', line))
		return false;
	if (span_ends(*line, SPAN("\r")))
		line->len--;
	return true;
}

struct span span_basename(struct span path)
{
	struct span directory;

	span_cut_last(path, '/', &directory, &path);
	return path;
}

bool span_to_u64(struct span s, uint64_t *out)
{
	uint64_t value = 0;

	for (size_t i = 0; i < s.len; i++)
		if (!ascii_is_digit(s.ptr[i]) || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, s.ptr[i] - '0', &value))
			return false;
	*out = value;
	return s.len > 0;
}

bool span_to_i64(struct span s, int64_t *out)
{
	bool negative = span_starts(s, SPAN("-"));
	uint64_t size;

	if (!span_to_u64(span_from(s, negative), &size) || size > (uint64_t)INT64_MAX + negative)
		return false;
	*out = (int64_t)(negative ? 0 - size : size);
	return true;
}

bool span_hex_to_u64(struct span s, uint64_t *out)
{
	uint64_t value = 0;

	for (size_t i = 0; i < s.len; i++) {
		unsigned c = (unsigned char)s.ptr[i];

		/* Digits and letters alternate at random, so no branch tells them apart. */
		if (value >> 60 || MIN(MAX(c - '0', 4) - 4, (c | 0x20) - 'a') > 5)
			return false;
		value = value << 4 | ((c & 15) + 9 * (c >> 6));
	}
	*out = value;
	return s.len > 0;
}

/* Bit i tells whether byte i is a newline. */
static uint64_t newline_mask(struct span text)
{
	uint64_t mask = 0;

	if (text.len < MASK_BYTES) {
		for (size_t i = 0; i < text.len; i++)
			mask |= (uint64_t)(text.ptr[i] == '\n') << i;
		return mask;
	}
#pragma GCC unroll 4
	for (size_t i = 0; i < MASK_BYTES; i += SIMD_WIDTH)
		mask |= (uint64_t)simd_mask(simd_load(text.ptr + i) == '\n') << i;
	return mask;
}

size_t span_whole_lines(struct span text, struct span *lines, size_t most)
{
	size_t count = 0, start = 0;

	for (size_t at = 0; at < text.len && count < most; at += MASK_BYTES)
		for (uint64_t mask = newline_mask(span_from(text, at)); mask != 0 && count < most;
		     mask &= mask - 1) {
			size_t end = at + (size_t)__builtin_ctzll(mask) + 1;

			lines[count++] = (struct span){ text.ptr + start, end - start };
			start = end;
		}
	return count;
}

bool span_is_binary(struct span s)
{
	size_t at = 0;

	for (; at + SIMD_WIDTH <= s.len; at += SIMD_WIDTH) {
		bytes16 c = simd_load(s.ptr + at);

		if (simd_mask((c >= 0) & (c < '\t')) != 0)
			return true;
	}
	while (at < s.len && (unsigned char)s.ptr[at] >= '\t')
		at++;
	return at < s.len;
}
