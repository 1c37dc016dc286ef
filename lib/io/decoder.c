#include "io/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "base/util.h"

static void advance(struct decoder_step *step, size_t read, size_t written)
{
	step->from = span_from(step->from, read);
	step->to += written;
	step->room -= written;
}

static void *gzip_start(void)
{
	z_stream *stream = calloc(1, sizeof *stream);

	if (stream && inflateInit2(stream, 16 + MAX_WBITS) == Z_OK)
		return stream;
	free(stream);
	return NULL;
}

static void gzip_step(void *state, struct decoder_step *step)
{
	z_stream *stream = state;
	int rc;

	stream->next_in = (const Bytef *)step->from.ptr;
	stream->avail_in = (uInt)MIN(step->from.len, UINT_MAX);
	stream->next_out = (Bytef *)step->to;
	stream->avail_out = (uInt)MIN(step->room, UINT_MAX);
	rc = inflate(stream, Z_NO_FLUSH);
	advance(step, (size_t)((const char *)stream->next_in - step->from.ptr),
		(size_t)((char *)stream->next_out - step->to));
	step->at_boundary = rc == Z_STREAM_END;
	if (rc == Z_STREAM_END)
		inflateReset(stream); /* another member may follow */
	else if (rc != Z_OK && rc != Z_BUF_ERROR)
		step->fault = stream->msg ? stream->msg : zError(rc);
}

static void gzip_finish(void *state)
{
	inflateEnd(state);
	free(state);
}

/* libdeflate is twice as fast as zlib, but needs the size first, which only one member gives. */
static char *gzip_whole(struct span encoded, size_t limit, size_t *size)
{
	struct libdeflate_decompressor *inflater;
	size_t used = 0;
	char *content;

	if (encoded.len < 8)
		return NULL;
	*size = load_le64(encoded.ptr + encoded.len - 8) >> 32;
	content = *size <= limit ? memory_prefer_huge(malloc(*size + 1), *size) : NULL;
	inflater = libdeflate_alloc_decompressor();
	if (!content || !inflater ||
	    libdeflate_gzip_decompress_ex(inflater, encoded.ptr, encoded.len, content, *size, &used,
					  NULL) != LIBDEFLATE_SUCCESS ||
	    used != encoded.len) {
		free(content);
		content = NULL;
	}
	libdeflate_free_decompressor(inflater);
	return content;
}

static void *zstd_start(void)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();

	/* Admits the output of `zstd --long=31`. */
	if (context)
		ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, 31);
	return context;
}

static void zstd_step(void *state, struct decoder_step *step)
{
	ZSTD_inBuffer from = { step->from.ptr, step->from.len, 0 };
	ZSTD_outBuffer to = { step->to, step->room, 0 };
	size_t rc = ZSTD_decompressStream(state, &to, &from);

	advance(step, from.pos, to.pos);
	step->at_boundary = rc == 0;
	if (ZSTD_isError(rc))
		step->fault = ZSTD_getErrorName(rc);
}

static void zstd_finish(void *state)
{
	ZSTD_freeDCtx(state);
}

static void *utf16_start(void)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	return (intptr_t)converter == -1 ? NULL : converter;
}

static void utf16_step(void *state, struct decoder_step *step)
{
	char *from = (char *)step->from.ptr;

	if (iconv(state, &from, &step->from.len, &step->to, &step->room) == (size_t)-1 &&
	    errno == EILSEQ)
		step->fault = "not a character";
	step->from.ptr = from;
	step->at_boundary = true;
}

static void utf16_finish(void *state)
{
	iconv_close(state);
}

const struct decoder gzip_decoder = { "gzip", gzip_start, gzip_step, gzip_finish, gzip_whole };
const struct decoder zstd_decoder = { "zstd", zstd_start, zstd_step, zstd_finish, NULL };
const struct decoder utf16_decoder = { "UTF-16", utf16_start, utf16_step, utf16_finish, NULL };
