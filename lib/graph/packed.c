#include "graph/packed.h"

static size_t size_of_bits(uint64_t count, uint32_t width)
{
	return howmany(count * width, 64) * 8;
}

uint32_t packed_search(const struct packed *a, uint32_t first, uint32_t end, uint64_t key)
{
	while (first < end) {
		uint32_t middle = first + (end - first) / 2;

		if (packed_get(a, middle) < key)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

int packed_read(struct cursor *c, struct packed *out, struct diag *diag)
{
	struct span bits;

	if (cursor_u32(c, &out->count, diag) < 0 || cursor_u32(c, &out->width, diag) < 0)
		return -1;
	if (out->width > PACKED_MAX_NARROW && out->width != 64)
		return cursor_fault(c, diag, "damaged: numbers of %" PRIu32 " bits", out->width);
	if (cursor_bytes(c, size_of_bits(out->count, out->width), &bits, diag) < 0)
		return -1;
	out->bits = bits.ptr;
	out->mask = out->width == 64 ? UINT64_MAX : ((uint64_t)1 << out->width) - 1;
	return 0;
}

struct packer {
	char *to;
	uint64_t pending;
	uint32_t pending_bits, width;
};

/* `all` is the bitwise or of the numbers. Returns false if there is no room. */
static bool start(struct packer *p, struct buffer *out, size_t count, uint64_t all)
{
	uint32_t width = all == 0 ? 0 : 64 - (uint32_t)__builtin_clzll(all);
	size_t size;

	*p = (struct packer){ .width = width > PACKED_MAX_NARROW ? 64 : width };
	size = size_of_bits(count, p->width);
	buffer_add_le(out, count, 4);
	buffer_add_le(out, p->width, 4);
	/* Each number stores a whole word, so one more is borrowed. */
	p->to = buffer_extend(out, size + 8);
	if (!p->to)
		return false;
	out->len -= 8;
	memset(p->to + size - MIN(size, 8), 0, 8);
	return true;
}

static inline void put(struct packer *p, uint64_t number)
{
	uint32_t bits = p->pending_bits + p->width;
	uint64_t word = p->pending | number << p->pending_bits, stored = htole64(word);

	memcpy(p->to, &stored, sizeof stored);
	p->to += bits / 8;
	p->pending = bits == 64 ? 0 : word >> (bits & ~7U);
	p->pending_bits = bits % 8;
}

void packed_write_u32(struct buffer *out, const uint32_t *numbers, size_t count, size_t stride)
{
	struct packer started, p;
	uint32_t all = 0;

	for (size_t i = 0; i < count; i++)
		all |= numbers[i * stride];
	if (!start(&started, out, count, all))
		return;
	p = started; /* a copy that the stores cannot alias stays in registers */
	for (size_t i = 0; i < count; i++)
		put(&p, numbers[i * stride]);
}

void packed_write_u64(struct buffer *out, const uint64_t *numbers, size_t count)
{
	struct packer p;
	uint64_t all = 0;

	for (size_t i = 0; i < count; i++)
		all |= numbers[i];
	if (!start(&p, out, count, all))
		return;
	for (size_t i = 0; i < count; i++)
		put(&p, numbers[i]);
}
