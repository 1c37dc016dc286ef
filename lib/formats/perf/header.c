#include "formats/perf/header.h"

#include <stdio.h>

#include "io/seek.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, RECORD_HEADER_SIZE = 8 };
enum { FEATURE_BITS = 256, MAX_SECTION_SIZE = 256 << 20, MAX_EVENTS = 1024 };
enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_OS_RELEASE = 4,
	FEATURE_EVENT_DESC = 12,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIRECTORY = 24
};
enum { BUILD_ID_FIELD_SIZE = 24, BUILD_ID_BYTES = 20, MISC_BUILD_ID_SIZE = 1 << 15 };

struct section {
	uint64_t offset, size;
};

struct file_header {
	struct input *in;
	struct perf_session *session;
	uint64_t file_size, attr_size;
	struct section attrs, data;
	uint8_t features[FEATURE_BITS / 8];
};

static struct span until_nul(struct span text)
{
	return span_head(text, strnlen(text.ptr, text.len));
}

static int read_string(struct cursor *c, struct span *out, struct diag *diag)
{
	uint32_t size;

	if (cursor_u32(c, &size, diag) < 0 || cursor_bytes(c, size, out, diag) < 0)
		return -1;
	*out = until_nul(*out);
	return 0;
}

int perf_header_take_build_ids(struct perf_session *session, struct cursor records,
			       struct diag *diag)
{
	while (records.rest.len > 0) {
		struct cursor body;
		struct span id;
		uint64_t header;

		if (cursor_u64(&records, &header, diag) < 0 ||
		    cursor_part(&records, (uint16_t)((header >> 48) - RECORD_HEADER_SIZE), &body,
				diag) < 0 ||
		    cursor_skip(&body, sizeof(uint32_t), diag) < 0 ||
		    cursor_bytes(&body, BUILD_ID_FIELD_SIZE, &id, diag) < 0)
			return -1;
		unsigned misc = (uint16_t)(header >> 32),
			 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

		id.len = misc & MISC_BUILD_ID_SIZE
				 ? MIN((uint8_t)id.ptr[BUILD_ID_BYTES], BUILD_ID_BYTES)
				 : BUILD_ID_BYTES;
		if (mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER &&
		    images_set_build_id(&session->images, until_nul(body.rest), id, diag) < 0)
			return -1;
	}
	return 0;
}

static int read_event_names(struct perf_events *events, struct cursor *c, struct diag *diag)
{
	uint32_t count, attr_size, id_count;
	struct span name;

	if (cursor_u32(c, &count, diag) < 0 || cursor_u32(c, &attr_size, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < MIN(count, events->all.len); i++) {
		if (cursor_skip(c, attr_size, diag) < 0 || cursor_u32(c, &id_count, diag) < 0 ||
		    read_string(c, &name, diag) < 0 ||
		    cursor_skip(c, id_count * sizeof(uint64_t), diag) < 0)
			return -1;
		events->all.at[i].name = arena_copy(&events->names, name, diag);
		if (!events->all.at[i].name)
			return -1;
	}
	return 0;
}

static bool is_wanted(uint64_t feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_OS_RELEASE ||
	       feature == FEATURE_EVENT_DESC || feature == FEATURE_SAMPLE_TIME ||
	       feature == FEATURE_DIRECTORY;
}

static int read_feature(struct perf_session *session, uint64_t feature, struct cursor c,
			struct diag *diag)
{
	struct kernel *kernel = &session->images.kernel;
	struct span release;

	switch (feature) {
	case FEATURE_BUILD_ID:
		return perf_header_take_build_ids(session, c, diag);
	case FEATURE_EVENT_DESC:
		return read_event_names(&session->events, &c, diag);
	case FEATURE_OS_RELEASE:
		if (read_string(&c, &release, diag) < 0)
			return -1;
		snprintf(kernel->release, sizeof kernel->release, "%.*s", SPAN_SHOWN(release));
		return 0;
	case FEATURE_SAMPLE_TIME:
		if (cursor_skip(&c, sizeof(uint64_t), diag) < 0)
			return -1;
		return cursor_u64(&c, &session->images.last_sample_time, diag);
	case FEATURE_DIRECTORY:
		return cursor_fault(&c, diag,
				    "the samples are in other files of this directory; join "
				    "them with `perf inject -i DIRECTORY -o FILE`");
	default:
		return 0;
	}
}

int perf_header_take_feature(struct perf_session *session, struct cursor record, struct diag *diag)
{
	uint64_t feature;

	if (cursor_skip(&record, RECORD_HEADER_SIZE, diag) < 0 ||
	    cursor_u64(&record, &feature, diag) < 0)
		return -1;
	return read_feature(session, feature, record, diag);
}

static int check_event(const struct perf_session *session, const struct cursor *c,
		       uint64_t attr_size, struct diag *diag)
{
	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > UINT16_MAX)
		return cursor_fault(c, diag, "damaged: an event cannot take %" PRIu64 " bytes",
				    attr_size);
	if (session->events.all.len >= MAX_EVENTS)
		return cursor_fault(c, diag, "more than %d events", MAX_EVENTS);
	return 0;
}

int perf_header_take_attr(struct perf_session *session, struct cursor record, struct diag *diag)
{
	struct span attr;
	uint64_t type_and_size;

	if (cursor_skip(&record, RECORD_HEADER_SIZE, diag) < 0)
		return -1;
	struct cursor ahead = record;

	if (cursor_u64(&ahead, &type_and_size, diag) < 0 ||
	    check_event(session, &record, type_and_size >> 32, diag) < 0 ||
	    cursor_bytes(&record, type_and_size >> 32, &attr, diag) < 0)
		return -1;
	return perf_events_add(&session->events, attr, record.rest, diag);
}

static int check_section(const struct file_header *h, struct section section, struct diag *diag)
{
	if (section.offset <= h->file_size && section.size <= h->file_size - section.offset)
		return 0;
	return diag_offset(diag, h->in->name, h->file_size,
			   "cut short or damaged: the file ends here, but should have %" PRIu64
			   " bytes at offset %" PRIu64,
			   section.size, section.offset);
}

static int read_section(const struct file_header *h, struct cursor *c, struct section *out,
			struct diag *diag)
{
	if (cursor_u64(c, &out->offset, diag) < 0 || cursor_u64(c, &out->size, diag) < 0)
		return -1;
	return check_section(h, *out, diag);
}

/* *out is borrowed until the next load. */
static int load(const struct file_header *h, struct section section, struct cursor *out,
		struct diag *diag)
{
	struct span bytes;

	if (check_section(h, section, diag) < 0)
		return -1;
	if (section.size > MAX_SECTION_SIZE)
		return diag_offset(diag, h->in->name, section.offset,
				   "damaged: a header section of %" PRIu64 " bytes", section.size);
	if (input_seek(h->in, section.offset, diag) < 0 ||
	    input_peek(h->in, section.size, &bytes, diag) < 0)
		return -1;
	*out = cursor_over(span_head(bytes, MIN(bytes.len, section.size)), h->in->name,
			   section.offset);
	return 0;
}

static int read_attrs(const struct file_header *h, struct diag *diag)
{
	for (uint64_t at = 0; at < h->attrs.size; at += h->attr_size) {
		struct perf_event_attr attr = { 0 };
		struct section ids;
		struct cursor c;
		struct span bytes;

		if (load(h, (struct section){ h->attrs.offset + at, h->attr_size }, &c, diag) < 0 ||
		    check_event(h->session, &c, h->attr_size - SECTION_SIZE, diag) < 0 ||
		    cursor_bytes(&c, h->attr_size - SECTION_SIZE, &bytes, diag) < 0)
			return -1;
		memcpy(&attr, bytes.ptr, MIN(bytes.len, sizeof attr));
		if (read_section(h, &c, &ids, diag) < 0 || load(h, ids, &c, diag) < 0 ||
		    perf_events_add(&h->session->events, BYTES_OF(attr), c.rest, diag) < 0)
			return -1;
	}
	return 0;
}

/* After the records comes a section for each feature whose bit is set. */
static int read_features(const struct file_header *h, struct diag *diag)
{
	struct section entry = { h->data.offset + h->data.size, SECTION_SIZE }, content;
	struct cursor c;

	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		if (!(h->features[feature / 8] >> feature % 8 & 1))
			continue;
		if (load(h, entry, &c, diag) < 0 || read_section(h, &c, &content, diag) < 0)
			return -1;
		if (is_wanted(feature) && (load(h, content, &c, diag) < 0 ||
					   read_feature(h->session, feature, c, diag) < 0))
			return -1;
		entry.offset += SECTION_SIZE;
	}
	return 0;
}

static int read_file_form(struct file_header *h, struct diag *diag)
{
	struct cursor c;
	struct span features;

	if (input_make_seekable(h->in, &h->file_size, diag) < 0 ||
	    load(h, (struct section){ 0, FILE_HEADER_SIZE }, &c, diag) < 0 ||
	    cursor_skip(&c, PIPE_HEADER_SIZE, diag) < 0 ||
	    cursor_u64(&c, &h->attr_size, diag) < 0 || read_section(h, &c, &h->attrs, diag) < 0 ||
	    read_section(h, &c, &h->data, diag) < 0 || cursor_skip(&c, SECTION_SIZE, diag) < 0 ||
	    cursor_bytes(&c, sizeof h->features, &features, diag) < 0)
		return -1;
	memcpy(h->features, features.ptr, features.len);
	if (h->data.size == 0)
		return diag_offset(
			diag, h->in->name, h->data.offset,
			"the recording is unfinished: perf is still running, or was killed; stop it with Ctrl-C");
	if (read_attrs(h, diag) < 0 || read_features(h, diag) < 0)
		return -1;
	return input_seek(h->in, h->data.offset, diag);
}

int perf_header_read(struct input *in, struct perf_session *session, uint64_t *end,
		     struct diag *diag)
{
	struct file_header h = { .in = in, .session = session };
	struct span head;
	uint64_t size;

	session->images.started_ns = input_created_ns(in);
	session->images.recorded_ns = input_modified_ns(in);
	if (input_peek(in, PIPE_HEADER_SIZE, &head, diag) < 0)
		return -1;
	struct cursor c = cursor_over(head, in->name, 0);

	if (span_starts(head, SPAN(PERF_MAGIC_BIG_ENDIAN)))
		return cursor_fault(&c, diag,
				    "recordings from big-endian machines are not supported");
	if (!span_starts(head, SPAN(PERF_MAGIC)))
		return cursor_fault(&c, diag, "not a perf.data file");
	if (cursor_skip(&c, sizeof PERF_MAGIC - 1, diag) < 0 || cursor_u64(&c, &size, diag) < 0)
		return -1;
	if (size == PIPE_HEADER_SIZE) {
		input_consume(in, PIPE_HEADER_SIZE);
		*end = PERF_PIPE_END;
		return 0;
	}
	if (size != FILE_HEADER_SIZE)
		return diag_offset(
			diag, in->name, sizeof PERF_MAGIC - 1,
			"damaged or of a newer version: the header has %" PRIu64 " bytes", size);
	if (read_file_form(&h, diag) < 0)
		return -1;
	*end = h.data.offset + h.data.size;
	return 0;
}
