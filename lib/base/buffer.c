#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/util.h"

bool buffer_grow(struct buffer *b, size_t extra)
{
	/* One byte is always spare, for buffer_text. */
	if (extra < SIZE_MAX)
		b->at = vec_grow(b->at, &b->cap, b->len, extra + 1, 1);
	if (b->cap - b->len > extra)
		return true;
	b->failed = true;
	return false;
}

void buffer_add_repeated(struct buffer *b, char c, size_t count)
{
	char *to = buffer_extend(b, count);

	if (to)
		memset(to, c, count);
}

void buffer_add_u64(struct buffer *b, uint64_t value)
{
	char digits[20];
	size_t first = sizeof digits;

	do {
		digits[--first] = (char)('0' + value % 10);
		value /= 10;
	} while (value > 0);
	buffer_add(b, (struct span){ digits + first, sizeof digits - first });
}

void buffer_add_i64(struct buffer *b, int64_t value)
{
	if (value < 0)
		buffer_add_char(b, '-');
	buffer_add_u64(b, magnitude_of(value));
}

bool buffer_add_code_point(struct buffer *b, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return false;
	buffer_add_char(b, (char)(leads[more] | code >> 6 * more));
	while (more-- > 0)
		buffer_add_char(b, (char)(0x80 | (code >> 6 * more & 0x3f)));
	return true;
}

void buffer_add_le(struct buffer *b, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		buffer_add_char(b, (char)value);
}

void buffer_printf(struct buffer *b, const char *format, ...)
{
	size_t room = b->cap - b->len;
	va_list args;
	char *to;
	int len;

	va_start(args, format);
	len = vsnprintf(b->at ? b->at + b->len : NULL, room, format, args);
	va_end(args);
	to = buffer_extend(b, len < 0 ? SIZE_MAX : (size_t)len);
	if (!to || (size_t)len < room)
		return;
	va_start(args, format);
	vsnprintf(to, (size_t)len + 1, format, args);
	va_end(args);
}

const char *buffer_text(struct buffer *b)
{
	if (!b->at)
		return "";
	b->at[b->len] = '\0';
	return b->at;
}

void buffer_free(struct buffer *b)
{
	free(b->at);
	*b = (struct buffer){ 0 };
}
