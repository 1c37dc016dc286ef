/* file.c: the run of records in perf.data, with perf's own records among the kernel's. */
#include "formats/formats.h"
#include "formats/perf/header.h"
#include "formats/perf/order.h"
#include "io/decoder.h"

enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPE_LIMIT = 128, /* well above the types that any perf writes */
};
enum { HEADER_SIZE = 8, UNPACK_STEP = 256 << 10, SHED_STEP = 64 << 20 };

struct reader {
	struct input *in;
	uint64_t end;
	struct perf_session session;
	struct perf_order order;
	/* With -z, one zstd stream runs through many records, and may end one inside a record. */
	void *unpacker;
	struct buffer unpacked;
	bool is_mapped, round_is_open, is_rewritten;
};

static uint32_t type_of(struct span record)
{
	return (uint32_t)load_le64(record.ptr);
}

/* bytes holds at least a header. */
static int read_size(const struct reader *r, struct span bytes, size_t *size, struct diag *diag)
{
	uint32_t type = type_of(bytes);

	*size = load_le64(bytes.ptr) >> 48;
	if (*size >= HEADER_SIZE && type > 0 && type < RECORD_TYPE_LIMIT)
		return 0;
	return diag_offset(diag, r->in->name, r->in->offset,
			   "damaged: no record has type %" PRIu32 " and size %zu", type, *size);
}

static int take_record(struct reader *r, struct cursor record, struct diag *diag)
{
	switch (type_of(record.rest)) {
	case RECORD_ATTR:
		return perf_header_take_attr(&r->session, record, diag);
	case RECORD_FEATURE:
		return perf_header_take_feature(&r->session, record, diag);
	case RECORD_BUILD_ID:
		r->is_rewritten = true;
		return perf_header_take_build_ids(&r->session, record, diag);
	case RECORD_FINISHED_ROUND:
		r->round_is_open = false;
		return perf_order_end_round(&r->order, diag);
	default: {
		int is_sample = perf_order_add(&r->order, record, diag);

		r->round_is_open |= is_sample > 0;
		return is_sample < 0 ? -1 : 0;
	}
	}
}

static int take_unpacked(struct reader *r, struct diag *diag)
{
	struct span rest = buffer_span(&r->unpacked);

	for (size_t size; rest.len >= HEADER_SIZE; rest = span_from(rest, size)) {
		if (read_size(r, rest, &size, diag) < 0)
			return -1;
		if (size > rest.len)
			break;
		if (take_record(r, cursor_over(span_head(rest, size), r->in->name, r->in->offset),
				diag) < 0)
			return -1;
	}
	memmove(r->unpacked.at, rest.ptr, rest.len);
	r->unpacked.len = rest.len;
	return 0;
}

static int take_compressed(struct reader *r, uint32_t type, struct cursor body, struct diag *diag)
{
	struct decoder_step step = { 0 };
	uint64_t size = body.rest.len;

	if ((type == RECORD_COMPRESSED2 && cursor_u64(&body, &size, diag) < 0) ||
	    cursor_bytes(&body, size, &step.from, diag) < 0)
		return -1;
	if (!r->unpacker && !(r->unpacker = zstd_decoder.start()))
		return diag_no_memory(diag);
	while (step.from.len > 0 || step.room == 0) {
		step.room = UNPACK_STEP;
		step.to = buffer_extend(&r->unpacked, step.room);
		if (!step.to)
			return diag_no_memory(diag);
		zstd_decoder.step(r->unpacker, &step);
		if (step.fault)
			return diag_offset(diag, r->in->name, r->in->offset,
					   "damaged compressed record: %s", step.fault);
		r->unpacked.len -= step.room;
		if (take_unpacked(r, diag) < 0)
			return -1;
	}
	return 0;
}

static int need(struct reader *r, size_t size, struct span *out, struct diag *diag)
{
	if (input_peek(r->in, size, out, diag) < 0)
		return -1;
	out->len = MIN(out->len, r->end - r->in->offset);
	if (out->len >= size)
		return 0;
	return diag_offset(diag, r->in->name, r->in->offset,
			   "cut short or damaged: a record needs %zu bytes, %zu remain", size,
			   out->len);
}

static int skip(struct reader *r, uint64_t size, struct diag *diag)
{
	for (struct span bytes; size > 0; size -= bytes.len) {
		if (need(r, 1, &bytes, diag) < 0)
			return -1;
		bytes.len = MIN(bytes.len, size);
		input_consume(r->in, bytes.len);
	}
	return 0;
}

static int read_record(struct reader *r, struct diag *diag)
{
	struct span bytes;
	uint64_t payload = 0; /* two kinds of record are followed by data that their size omits */
	size_t size;
	int status;

	if (need(r, HEADER_SIZE, &bytes, diag) < 0 || read_size(r, bytes, &size, diag) < 0 ||
	    (bytes.len < size && need(r, size, &bytes, diag) < 0))
		return -1;
	uint32_t type = type_of(bytes);
	struct cursor record = cursor_over(span_head(bytes, size), r->in->name, r->in->offset),
		      body = record;

	body.rest = span_from(body.rest, HEADER_SIZE);
	bool is_compressed = type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;

	r->order.borrows = r->is_mapped && !is_compressed;
	if (is_compressed)
		status = take_compressed(r, type, body, diag);
	else if (type == RECORD_TRACING_DATA || type == RECORD_AUXTRACE)
		status = cursor_le(&body, type == RECORD_AUXTRACE ? 8 : 4, &payload, diag);
	else
		status = take_record(r, record, diag);
	if (status < 0)
		return -1;
	input_consume(r->in, size);
	return skip(r, payload, diag);
}

static int read_records(struct reader *r, struct diag *diag)
{
	struct span ahead;

	r->session.may_batch = r->end != PERF_PIPE_END;
	r->is_mapped = r->end != PERF_PIPE_END && input_map(r->in);
	for (uint64_t shed = 0; r->in->offset < r->end;) {
		if (r->in->offset - shed >= SHED_STEP) {
			input_shed(r->in);
			shed = r->in->offset;
		}
		if (r->end == PERF_PIPE_END) {
			if (input_peek(r->in, 1, &ahead, diag) < 0)
				return -1;
			if (ahead.len == 0)
				break;
		}
		if (read_record(r, diag) < 0)
			return -1;
	}
	/* A pipe has no length, but perf record closes each round. perf inject need not. */
	if (r->unpacked.len > 0 || r->session.events.all.len == 0 ||
	    (r->end == PERF_PIPE_END && r->round_is_open && !r->is_rewritten))
		return diag_offset(diag, r->in->name, r->in->offset,
				   "cut short: the recording stops midway");
	return perf_order_flush(&r->order, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct reader r = { .in = in, .order.session = &r.session };
	int status = -1;
	bool is_ready = perf_session_init(&r.session, in->name, sink, diag) == 0;

	r.session.images.names_only = options->names_only;
	if (is_ready && perf_header_read(in, &r.session, &r.end, diag) == 0 &&
	    read_records(&r, diag) == 0)
		status = perf_session_end(&r.session, diag);
	if (r.unpacker)
		zstd_decoder.finish(r.unpacker);
	buffer_free(&r.unpacked);
	perf_order_free(&r.order);
	perf_session_free(&r.session);
	return status;
}

static bool recognise(struct span head)
{
	return span_starts(head, SPAN(PERF_MAGIC)) ||
	       span_starts(head, SPAN(PERF_MAGIC_BIG_ENDIAN));
}

const struct format perf_data_format = {
	.name = "perf.data",
	.recognise = recognise,
	.read_samples = read_samples,
};
