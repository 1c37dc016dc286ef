#include "formats/pprof/wire.h"

#include "base/util.h"

int wire_long_varint(struct cursor *c, uint64_t *out, struct diag *diag)
{
	size_t size = load_leb128(c->rest, out);

	if (size == 0)
		return cursor_fault(c, diag, "cut short or damaged: a number does not end");
	c->rest = span_from(c->rest, size);
	return 0;
}

int wire_numbers(const struct wire_field *field, u64_vec *out, size_t most, struct diag *diag)
{
	const unsigned char *bytes = (const unsigned char *)field->body.rest.ptr;
	size_t len = MIN(field->body.rest.len, (most + 1) * WIRE_MAX_VARINT);
	uint64_t value = 0, *to;
	unsigned shift = 0, shifts = 0;

	if (field->type != WIRE_VARINT && wire_expect(field, WIRE_BYTES, diag) < 0)
		return -1;
	if (out->len > most)
		return 0;
	if (vec_reserve(out, len, diag) < 0)
		return -1;
	to = out->at + out->len;
	/* Lengths vary at random, so a branch for each byte would often be mispredicted. */
	for (size_t i = 0; i < len; i++) {
		uint64_t continues = 0 - (uint64_t)(bytes[i] >> 7);

		shifts |= shift;
		*to = value |= (uint64_t)(bytes[i] & 0x7f) << shift % 64;
		to += 1 + continues;
		value &= continues;
		shift = (shift + 7) & (unsigned)continues;
	}
	out->len = (size_t)(to - out->at);
	if (shifts >= 64 || (shift != 0 && out->len <= most))
		return cursor_fault(&field->body, diag, "damaged: a number does not end");
	return 0;
}

int wire_record_rest(struct cursor c, uint64_t *numbers, size_t count, struct diag *diag)
{
	struct wire_field field;
	int rc;

	while ((rc = wire_next(&c, &field, diag)) > 0) {
		if (field.number >= count)
			continue;
		if (wire_expect(&field, WIRE_VARINT, diag) < 0)
			return -1;
		numbers[field.number] = field.value;
	}
	return rc;
}
