/* cursor.h: bounded reading of binary data, with faults reported by file and offset. */
#ifndef CSG_BASE_CURSOR_H
#define CSG_BASE_CURSOR_H

#include <endian.h>

#include "base/diag.h"
#include "base/span.h"

struct cursor {
	struct span rest;    /* what is still unread; borrowed */
	uint64_t end_offset; /* where it ends in the file */
	const char *name;    /* of the file; borrowed */
};

static inline uint64_t load_le64(const void *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof value);
	return le64toh(value);
}

enum { LEB128_MAX_SIZE = 10 };

/* Reads a number of seven bits a byte. Returns its size, or 0 if it does not end. */
static inline size_t load_leb128(struct span bytes, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < bytes.len && i < LEB128_MAX_SIZE; i++) {
		*value |= (uint64_t)(bytes.ptr[i] & 0x7f) << 7 * i;
		if (!(bytes.ptr[i] & 0x80))
			return i + 1;
	}
	return 0;
}

/* `offset` is where the bytes start in the file. */
static inline struct cursor cursor_over(struct span bytes, const char *name, uint64_t offset)
{
	return (struct cursor){ bytes, offset + bytes.len, name };
}

static inline uint64_t cursor_offset(const struct cursor *c)
{
	return c->end_offset - c->rest.len;
}

/* Describes a fault at the cursor's position and yields -1. */
#define cursor_fault(c, diag, ...) diag_offset(diag, (c)->name, cursor_offset(c), __VA_ARGS__)

static inline int cursor_bytes(struct cursor *c, uint64_t len, struct span *out, struct diag *diag)
{
	if (len > c->rest.len)
		return cursor_fault(c, diag,
				    "cut short or damaged: %" PRIu64 " bytes needed, %zu remain",
				    len, c->rest.len);
	*out = span_head(c->rest, len);
	c->rest = span_from(c->rest, len);
	return 0;
}

/* Takes the next len bytes as a cursor of their own. */
static inline int cursor_part(struct cursor *c, uint64_t len, struct cursor *out, struct diag *diag)
{
	if (cursor_bytes(c, len, &out->rest, diag) < 0)
		return -1;
	out->end_offset = cursor_offset(c);
	out->name = c->name;
	return 0;
}

static inline int cursor_skip(struct cursor *c, uint64_t len, struct diag *diag)
{
	struct span skipped;

	return cursor_bytes(c, len, &skipped, diag);
}

/* An unsigned little-endian number of 1 to 8 bytes. */
static inline int cursor_le(struct cursor *c, size_t size, uint64_t *out, struct diag *diag)
{
	struct span bytes;
	uint64_t value = 0;

	if (cursor_bytes(c, size, &bytes, diag) < 0)
		return -1;
	memcpy(&value, bytes.ptr, size);
	*out = le64toh(value);
	return 0;
}

static inline int cursor_u64(struct cursor *c, uint64_t *out, struct diag *diag)
{
	return cursor_le(c, sizeof *out, out, diag);
}

static inline int cursor_u32(struct cursor *c, uint32_t *out, struct diag *diag)
{
	uint64_t value;

	if (cursor_le(c, sizeof *out, &value, diag) < 0)
		return -1;
	*out = (uint32_t)value;
	return 0;
}

#endif
