#include "io/gzip.h"

#include <libdeflate.h>

#include "base/util.h"

enum { LEVEL = 1 };

static void *compress_member(void *argument)
{
	struct gzip_member *m = argument;
	size_t room = libdeflate_gzip_compress_bound(NULL, m->plain.len);
	char *to = buffer_extend(&m->packed, room);

	if (!m->compressor)
		m->compressor = libdeflate_alloc_compressor(LEVEL);
	m->packed.len = 0;
	if (to && m->compressor)
		m->packed.len = libdeflate_gzip_compress(m->compressor, buffer_span(&m->plain).ptr,
							 m->plain.len, to, room);
	m->packed.failed |= m->packed.len == 0 || m->plain.failed;
	return NULL;
}

/* Waits for the oldest member and writes it, which frees its place. */
static struct gzip_member *retire_member(struct gzip_writer *w)
{
	struct gzip_member *m = &w->members[w->next++ % COUNT_OF(w->members)];

	helpers_join(&m->helper);
	buffer_add(w->out, buffer_span(&m->packed));
	w->out->failed |= m->packed.failed;
	m->plain.len = m->packed.len = 0;
	return m;
}

void gzip_add(struct gzip_writer *w, struct buffer *piece)
{
	struct gzip_member *m = retire_member(w);
	struct buffer spare = m->plain;

	m->plain = *piece;
	*piece = spare;
	if (!helpers_start(&m->helper, compress_member, m))
		compress_member(m);
}

void gzip_finish(struct gzip_writer *w)
{
	for (size_t i = 0; i < COUNT_OF(w->members); i++) {
		struct gzip_member *m = retire_member(w);

		libdeflate_free_compressor(m->compressor);
		buffer_free(&m->plain);
		buffer_free(&m->packed);
	}
}
