#include "graph/container.h"

#include "base/hash.h"
#include "base/util.h"

#define MAGIC SPAN("\211CSG\r\n\032\n")
#define MAX_BODY_SIZE ((uint64_t)16 << 30)

enum {
	VERSION = 1,
	VERSION_AT = 8,
	BODY_SIZE_AT = 16,
	HEADER_SIZE = 24,
	ID_SIZE = 4,
	ENTRY_OFFSET_AT = 8,
	ENTRY_SIZE_AT = 16,
	ENTRY_SIZE = 24,
	BLOCK_SIZE = 64 << 10,
};

bool container_has_magic(struct span head)
{
	/* The first half is enough, so that a file cut or mangled there is called damaged. */
	return head.len > 0 && span_starts(head, span_head(MAGIC, MIN(head.len, 4)));
}

static uint64_t with_checksums(uint64_t body_size)
{
	return body_size + howmany(body_size, BLOCK_SIZE) * 8;
}

int container_read(struct input *in, struct span *image, struct diag *diag)
{
	uint64_t body_size;

	if (input_peek(in, HEADER_SIZE, image, diag) < 0)
		return -1;
	if (image->len < HEADER_SIZE || !container_has_magic(*image))
		return 0;
	body_size = load_le64(image->ptr + BODY_SIZE_AT);
	return body_size > MAX_BODY_SIZE ? 0
					 : input_most(in, with_checksums(body_size), image, diag);
}

static uint64_t block_checksum(struct span body, size_t start)
{
	return hash_bytes(span_head(span_from(body, start), MIN(body.len - start, BLOCK_SIZE)));
}

static int check_blocks(const char *name, struct span image, uint64_t body_size, struct diag *diag)
{
	uint64_t size = with_checksums(body_size);
	const char *checksum;

	if (body_size > MAX_BODY_SIZE)
		return diag_offset(diag, name, BODY_SIZE_AT,
				   "damaged, or larger than the limit of %" PRIu64 " GiB",
				   MAX_BODY_SIZE >> 30);
	if (size > image.len)
		return diag_offset(diag, name, image.len,
				   "the graph is cut short: its header promises %" PRIu64 " bytes",
				   size);
	if (size < image.len)
		return diag_offset(
			diag, name, size,
			"damaged: bytes follow the graph (merge with pprof2csg, not cat)");
	checksum = image.ptr + body_size;
	for (size_t start = 0; start < body_size; start += BLOCK_SIZE, checksum += 8)
		if (block_checksum(span_head(image, body_size), start) != load_le64(checksum))
			return diag_offset(
				diag, name, start,
				"damaged: the block that starts here fails its checksum");
	return 0;
}

int container_open(struct container *c, const char *name, struct span image, struct diag *diag)
{
	struct cursor header = cursor_over(image, name, 0);
	uint32_t version, chunk_count;
	uint64_t body_size;
	struct span magic;

	if (!container_has_magic(image))
		return cursor_fault(&header, diag, "not a graph; pprof2csg makes one of a profile");
	if (cursor_bytes(&header, MAGIC.len, &magic, diag) < 0 ||
	    cursor_u32(&header, &version, diag) < 0)
		return -1;
	if (!span_equal(magic, MAGIC) || version == 0)
		return diag_offset(diag, name, 0, "damaged header; was the file copied as text?");
	if (version > VERSION)
		return diag_offset(diag, name, VERSION_AT,
				   "format version %" PRIu32 " is newer than %d; upgrade csgtools",
				   version, VERSION);
	if (cursor_u32(&header, &chunk_count, diag) < 0 ||
	    cursor_u64(&header, &body_size, diag) < 0 ||
	    check_blocks(name, image, body_size, diag) < 0)
		return -1;
	c->body = header = cursor_over(span_head(image, body_size), name, 0);
	if (cursor_skip(&header, HEADER_SIZE, diag) < 0)
		return -1;
	return cursor_bytes(&header, (uint64_t)chunk_count * ENTRY_SIZE, &c->table, diag);
}

static const char *find_entry(const struct container *c, const char *id)
{
	for (size_t at = 0; at < c->table.len; at += ENTRY_SIZE)
		if (memcmp(c->table.ptr + at, id, ID_SIZE) == 0)
			return c->table.ptr + at;
	return NULL;
}

bool container_has_chunk(const struct container *c, const char *id)
{
	return find_entry(c, id) != NULL;
}

int container_chunk(const struct container *c, const char *id, struct cursor *out,
		    struct diag *diag)
{
	const char *entry = find_entry(c, id);
	struct cursor body = c->body;

	if (!entry)
		return diag_offset(diag, body.name, HEADER_SIZE, "damaged: there is no %s chunk",
				   id);
	if (cursor_skip(&body, load_le64(entry + ENTRY_OFFSET_AT), diag) < 0)
		return -1;
	return cursor_part(&body, load_le64(entry + ENTRY_SIZE_AT), out, diag);
}

void container_begin(struct container_writer *w, struct buffer *image, uint32_t chunk_count)
{
	*w = (struct container_writer){ .image = image, .chunk_count = chunk_count };
	buffer_add(image, MAGIC);
	buffer_add_le(image, VERSION, 4);
	buffer_add_le(image, chunk_count, 4);
	buffer_add_repeated(image, 0, 8 + (size_t)chunk_count * ENTRY_SIZE);
}

static void patch(struct buffer *image, size_t at, uint64_t value)
{
	value = htole64(value);
	if (!image->failed)
		memcpy(image->at + at, &value, sizeof value);
}

static void end_chunk(struct container_writer *w)
{
	if (w->chunks_started > 0)
		patch(w->image, HEADER_SIZE + (w->chunks_started - 1) * ENTRY_SIZE + ENTRY_SIZE_AT,
		      w->image->len - w->chunk_start);
	buffer_add_repeated(w->image, 0, roundup(w->image->len, 8) - w->image->len);
}

void container_start_chunk(struct container_writer *w, const char *id)
{
	size_t entry = HEADER_SIZE + (size_t)w->chunks_started * ENTRY_SIZE;
	char padded_id[8] = { 0 };

	end_chunk(w);
	w->chunks_started++;
	w->chunk_start = w->image->len;
	memcpy(padded_id, id, ID_SIZE);
	patch(w->image, entry, load_le64(padded_id));
	patch(w->image, entry + ENTRY_OFFSET_AT, w->chunk_start);
}

int container_finish(struct container_writer *w, struct diag *diag)
{
	size_t body_size;

	if (w->chunks_started != w->chunk_count)
		return diag_set(diag, "bug: the chunk table does not match the chunks");
	end_chunk(w);
	body_size = w->image->len;
	patch(w->image, BODY_SIZE_AT, body_size);
	for (size_t start = 0; start < body_size; start += BLOCK_SIZE)
		buffer_add_le(w->image,
			      block_checksum(span_head(buffer_span(w->image), body_size), start),
			      8);
	return buffer_check(w->image, diag);
}
