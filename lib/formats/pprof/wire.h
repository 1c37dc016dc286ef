/* wire.h: the protobuf wire format. */
#ifndef CSG_FORMATS_PPROF_WIRE_H
#define CSG_FORMATS_PPROF_WIRE_H

#include "base/cursor.h"
#include "base/vec.h"

enum { WIRE_MAX_VARINT = LEB128_MAX_SIZE }; /* bytes */

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct wire_field {
	uint64_t number;
	enum wire_type type;
	uint64_t value; /* of a varint */
	/* The content for WIRE_BYTES. For the other types, the bytes that encode the value. */
	struct cursor body;
};

int wire_long_varint(struct cursor *c, uint64_t *out, struct diag *diag);

/* Nearly all numbers take one or two bytes. Returns that length, or else 0. */
static inline size_t wire_short_varint(struct span bytes, uint64_t *out)
{
	const unsigned char *at = (const unsigned char *)bytes.ptr;

	if (bytes.len > 0 && at[0] < 0x80) {
		*out = at[0];
		return 1;
	}
	if (bytes.len < 2 || at[1] >= 0x80)
		return 0;
	*out = (at[0] & 0x7fU) | (uint64_t)at[1] << 7;
	return 2;
}

__attribute__((always_inline)) static inline int wire_varint(struct cursor *c, uint64_t *out,
							     struct diag *diag)
{
	size_t len = wire_short_varint(c->rest, out);

	if (len == 0) {
		/* Copies, so that the caller's own can stay in registers. */
		struct cursor copy = *c;
		uint64_t value;

		if (wire_long_varint(&copy, &value, diag) < 0)
			return -1;
		len = c->rest.len - copy.rest.len;
		*out = value;
	}
	c->rest = span_from(c->rest, len);
	return 0;
}

/* Returns 1 with the next field of the message, 0 at its end, or -1 with *diag set. */
__attribute__((always_inline)) static inline int
wire_next(struct cursor *c, struct wire_field *field, struct diag *diag)
{
	uint64_t tag, len;

	if (c->rest.len == 0)
		return 0;
	if (wire_varint(c, &tag, diag) < 0)
		return -1;
	field->number = tag >> 3;
	field->type = (enum wire_type)(tag & 7);
	field->value = 0;
	if (field->number == 0)
		return cursor_fault(c, diag, "damaged: a field has the number 0");
	switch (field->type) {
	case WIRE_VARINT:
		field->body = *c;
		if (wire_varint(c, &field->value, diag) < 0)
			return -1;
		field->body.rest.len -= c->rest.len;
		field->body.end_offset -= c->rest.len;
		return 1;
	case WIRE_BYTES:
		if (wire_varint(c, &len, diag) < 0)
			return -1;
		break;
	case WIRE_FIXED64:
	case WIRE_FIXED32:
		len = field->type == WIRE_FIXED64 ? 8 : 4;
		break;
	default:
		return cursor_fault(c, diag, "damaged: a field has wire type %d", (int)field->type);
	}
	return cursor_part(c, len, &field->body, diag) < 0 ? -1 : 1;
}

static inline int wire_expect(const struct wire_field *field, enum wire_type type,
			      struct diag *diag)
{
	if (field->type == type)
		return 0;
	return cursor_fault(&field->body, diag, "damaged: field %" PRIu64 " has wire type %d",
			    field->number, (int)field->type);
}

/* Appends the numbers of a repeated field, packed or not. Past `most` in all, it stops early. */
int wire_numbers(const struct wire_field *field, u64_vec *out, size_t most, struct diag *diag);
/* What wire_record leaves when a field is long, unknown or damaged. */
int wire_record_rest(struct cursor c, uint64_t *numbers, size_t count, struct diag *diag);

/* Reads fields 1 to count - 1, all varints, into numbers[FIELD], and skips the rest. */
static inline int wire_record(const struct wire_field *message, uint64_t *numbers, size_t count,
			      struct diag *diag)
{
	struct span rest = message->body.rest;

	memset(numbers, 0, count * sizeof *numbers);
	if (wire_expect(message, WIRE_BYTES, diag) < 0)
		return -1;
	for (size_t len; rest.len > 0; rest = span_from(rest, 1 + len)) {
		unsigned tag = (unsigned char)rest.ptr[0];

		if ((tag & 0x87) != WIRE_VARINT || tag == 0 || tag >> 3 >= count ||
		    !(len = wire_short_varint(span_from(rest, 1), &numbers[tag >> 3])))
			return wire_record_rest((struct cursor){ rest, message->body.end_offset,
								 message->body.name },
						numbers, count, diag);
	}
	return 0;
}

#endif
