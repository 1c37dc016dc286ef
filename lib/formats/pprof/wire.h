/* wire.h: the protobuf wire format. */
#ifndef CSG_FORMATS_PPROF_WIRE_H
#define CSG_FORMATS_PPROF_WIRE_H

#include "base/cursor.h"
#include "base/vec.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct wire_field {
	uint64_t number;
	enum wire_type type;
	uint64_t value; /* of a varint */
	/* The content for WIRE_BYTES. For the other types, the bytes that encode the value. */
	struct cursor body;
};

int wire_long_varint(struct cursor *c, uint64_t *out, struct diag *diag);

static inline int wire_varint(struct cursor *c, uint64_t *out, struct diag *diag)
{
	if (c->rest.len == 0 || c->rest.ptr[0] & 0x80)
		return wire_long_varint(c, out, diag);
	*out = (uint64_t)c->rest.ptr[0];
	c->rest = span_from(c->rest, 1);
	return 0;
}

/* Returns 1 with the next field of the message, 0 at its end, or -1 with *diag set. */
static inline int wire_next(struct cursor *c, struct wire_field *field, struct diag *diag)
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
/* Reads fields 1 to count - 1, all varints, into numbers[FIELD], and skips the rest. */
int wire_record(const struct wire_field *message, uint64_t *numbers, size_t count,
		struct diag *diag);

#endif
