#include "formats/perf/records.h"

enum { WORD = 8, BRANCH_SIZE = 3 * WORD };

int perf_events_add(struct perf_events *events, struct span attr, struct span ids,
		    struct diag *diag)
{
	struct perf_event event = { 0 };

	memcpy(&event.attr, attr.ptr, MIN(attr.len, sizeof event.attr));
	for (size_t at = 0; at + WORD <= ids.len; at += WORD)
		if (map_put(&events->by_id, load_le64(ids.ptr + at), (uint32_t)events->all.len,
			    diag) < 0)
			return -1;
	return vec_push(&events->all, event, diag);
}

void perf_events_free(struct perf_events *events)
{
	vec_free(&events->all);
	map_free(&events->by_id);
	arena_free(&events->names);
}

static size_t word_bytes(uint64_t fields)
{
	size_t bytes = 0;

	for (; fields; fields &= fields - 1)
		bytes += WORD;
	return bytes;
}

static int optional_word(struct cursor *c, uint64_t present, uint64_t *out, struct diag *diag)
{
	return present ? cursor_u64(c, out, diag) : 0;
}

static int read_array(struct cursor *c, uint64_t count, size_t item_size, struct span *out,
		      struct diag *diag)
{
	if (count > UINT16_MAX)
		return cursor_fault(c, diag, "damaged: a record cannot hold %" PRIu64 " entries",
				    count);
	return cursor_bytes(c, count * item_size, out, diag);
}

/* All events of a recording keep their id in one place, so the first one's layout finds it. */
static int find_event(const struct perf_events *events, const struct cursor *c,
		      struct perf_record *out, struct diag *diag)
{
	const struct perf_event_attr *attr = &events->all.at[0].attr;
	uint64_t fields = attr->sample_type;
	bool is_sample = out->type == PERF_RECORD_SAMPLE;
	size_t skipped = 0;

	if (events->all.len == 1 || (!is_sample && !attr->sample_id_all))
		return 0;
	if (!(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return cursor_fault(c, diag, "damaged: several events, but records name none");
	if (!(fields & PERF_SAMPLE_IDENTIFIER))
		skipped =
			word_bytes(fields & (is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID |
								 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
						       : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	if (c->rest.len < skipped + WORD)
		return cursor_fault(c, diag, "damaged: the record is too short for its event id");
	uint64_t id = load_le64(c->rest.ptr + (is_sample ? skipped : c->rest.len - skipped - WORD));

	/* The records that perf makes up itself have id 0. */
	out->event = id == 0 ? 0 : map_get(&events->by_id, id);
	if (out->event == NO_ID)
		return cursor_fault(c, diag, "damaged: no event has the id %" PRIu64, id);
	return 0;
}

static int read_counters(struct cursor *c, uint64_t format, struct perf_record *out,
			 struct diag *diag)
{
	size_t times = word_bytes(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	size_t size = WORD + word_bytes(format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
	uint64_t count = 1;

	out->sample.counter_id_at = WORD;
	if (!(format & PERF_FORMAT_GROUP)) {
		size += times;
		out->sample.counter_id_at += times;
	} else if (cursor_u64(c, &count, diag) < 0 || cursor_skip(c, times, diag) < 0) {
		return -1;
	}
	out->sample.counter_size = size;
	if (read_array(c, count, size, &out->sample.counters, diag) < 0)
		return -1;
	if (!(format & PERF_FORMAT_ID))
		out->sample.counters.len = 0;
	return 0;
}

static int skip_branches(struct cursor *c, uint64_t kind, struct diag *diag)
{
	struct span skipped;
	uint64_t count;

	if (cursor_u64(c, &count, diag) < 0 ||
	    cursor_skip(c, word_bytes(kind & PERF_SAMPLE_BRANCH_HW_INDEX), diag) < 0)
		return -1;
	return read_array(c, count, BRANCH_SIZE + word_bytes(kind & BRANCH_SAMPLE_COUNTERS),
			  &skipped, diag);
}

/* The fields after the user's stack say nothing about stacks, and stay unread. */
static int read_user_state(struct cursor *c, const struct perf_event_attr *attr,
			   struct perf_record *out, struct diag *diag)
{
	uint64_t fields = attr->sample_type, abi = 0, size = 0, used = 0;
	uint32_t raw_size;

	if ((fields & PERF_SAMPLE_RAW) &&
	    (cursor_u32(c, &raw_size, diag) < 0 || cursor_skip(c, raw_size, diag) < 0))
		return -1;
	if ((fields & PERF_SAMPLE_BRANCH_STACK) &&
	    skip_branches(c, attr->branch_sample_type, diag) < 0)
		return -1;
	if (optional_word(c, fields & PERF_SAMPLE_REGS_USER, &abi, diag) < 0 ||
	    cursor_bytes(c, abi ? word_bytes(attr->sample_regs_user) : 0,
			 &out->sample.user_registers, diag) < 0 ||
	    optional_word(c, fields & PERF_SAMPLE_STACK_USER, &size, diag) < 0 ||
	    cursor_bytes(c, size, &out->sample.user_stack, diag) < 0 ||
	    optional_word(c, size, &used, diag) < 0)
		return -1;
	out->sample.user_abi = abi;
	out->sample.user_stack.len = MIN(size, used);
	return 0;
}

static int read_thread(struct cursor *c, struct perf_record *out, struct diag *diag)
{
	return cursor_u32(c, &out->pid, diag) < 0 ? -1 : cursor_u32(c, &out->tid, diag);
}

static int read_sample(struct cursor *c, const struct perf_event_attr *attr,
		       struct perf_record *out, struct diag *diag)
{
	const uint64_t unused =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	uint64_t fields = attr->sample_type, depth = 0;

	out->sample.period = attr->freq ? 1 : attr->sample_period;
	if (cursor_skip(c, word_bytes(fields & PERF_SAMPLE_IDENTIFIER), diag) < 0 ||
	    optional_word(c, fields & PERF_SAMPLE_IP, &out->sample.ip, diag) < 0 ||
	    ((fields & PERF_SAMPLE_TID) && read_thread(c, out, diag) < 0) ||
	    optional_word(c, fields & PERF_SAMPLE_TIME, &out->time, diag) < 0 ||
	    cursor_skip(c, word_bytes(fields & unused), diag) < 0 ||
	    optional_word(c, fields & PERF_SAMPLE_PERIOD, &out->sample.period, diag) < 0 ||
	    ((fields & PERF_SAMPLE_READ) && read_counters(c, attr->read_format, out, diag) < 0) ||
	    optional_word(c, fields & PERF_SAMPLE_CALLCHAIN, &depth, diag) < 0 ||
	    read_array(c, depth, WORD, &out->sample.chain, diag) < 0)
		return -1;
	return read_user_state(c, attr, out, diag);
}

/* Other records end in some of a sample's fields. Takes them off, and keeps the time. */
static int read_trailer(struct cursor *c, const struct perf_event_attr *attr,
			struct perf_record *out, struct diag *diag)
{
	uint64_t fields = attr->sample_id_all ? attr->sample_type : 0;
	size_t size = word_bytes(fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
					   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
					   PERF_SAMPLE_IDENTIFIER));

	if (size > c->rest.len)
		return cursor_fault(c, diag, "damaged: the record is too short for its event");
	c->rest.len -= size;
	c->end_offset -= size;
	if (fields & PERF_SAMPLE_TIME)
		out->time =
			load_le64(c->rest.ptr + c->rest.len + word_bytes(fields & PERF_SAMPLE_TID));
	return 0;
}

static int read_text(struct cursor *c, struct span *out, struct diag *diag)
{
	struct span padding;

	if (!span_cut(c->rest, '\0', out, &padding))
		return cursor_fault(c, diag, "damaged: a name has no end");
	return 0;
}

static int read_identity(struct cursor *c, uint16_t misc, struct file_identity *out,
			 struct diag *diag)
{
	struct span id;
	uint32_t size;

	if (!(misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		if (cursor_u32(c, &out->major, diag) < 0 || cursor_u32(c, &out->minor, diag) < 0 ||
		    cursor_u64(c, &out->inode, diag) < 0)
			return -1;
		return cursor_u64(c, &out->generation, diag);
	}
	if (cursor_u32(c, &size, diag) < 0 || cursor_bytes(c, sizeof out->build_id, &id, diag) < 0)
		return -1;
	out->build_id_size = (uint32_t)MIN(size & UINT8_MAX, id.len);
	memcpy(out->build_id, id.ptr, out->build_id_size);
	return 0;
}

static int read_map(struct cursor *c, struct perf_record *out, struct diag *diag)
{
	if (read_thread(c, out, diag) < 0 || cursor_u64(c, &out->map.start, diag) < 0 ||
	    cursor_u64(c, &out->map.size, diag) < 0 || cursor_u64(c, &out->map.offset, diag) < 0)
		return -1;
	out->map.size = MIN(out->map.size, UINT64_MAX - out->map.start);
	if (out->type == PERF_RECORD_MMAP2 &&
	    (read_identity(c, out->misc, &out->map.identity, diag) < 0 ||
	     cursor_skip(c, WORD, diag) < 0))
		return -1;
	return read_text(c, &out->map.path, diag);
}

static int read_command(struct cursor *c, struct perf_record *out, struct diag *diag)
{
	return read_thread(c, out, diag) < 0 ? -1 : read_text(c, &out->command, diag);
}

static int read_task(struct cursor *c, struct perf_record *out, struct diag *diag)
{
	if (cursor_u32(c, &out->pid, diag) < 0 || cursor_u32(c, &out->parent.pid, diag) < 0 ||
	    cursor_u32(c, &out->tid, diag) < 0)
		return -1;
	return cursor_u32(c, &out->parent.tid, diag);
}

static int read_lost(struct cursor *c, struct perf_record *out, struct diag *diag)
{
	if (out->type == PERF_RECORD_LOST && cursor_skip(c, WORD, diag) < 0)
		return -1;
	return cursor_u64(c, &out->lost, diag);
}

static int (*const readers[])(struct cursor *, struct perf_record *, struct diag *) = {
	[PERF_RECORD_MMAP] = read_map,		[PERF_RECORD_MMAP2] = read_map,
	[PERF_RECORD_COMM] = read_command,	[PERF_RECORD_FORK] = read_task,
	[PERF_RECORD_EXIT] = read_task,		[PERF_RECORD_LOST] = read_lost,
	[PERF_RECORD_LOST_SAMPLES] = read_lost,
};

uint64_t perf_sample_time(const struct perf_events *events, struct span record)
{
	if (events->all.len != 1 || record.len < WORD ||
	    (uint32_t)load_le64(record.ptr) != PERF_RECORD_SAMPLE)
		return 0;
	uint64_t fields = events->all.at[0].attr.sample_type;
	size_t at = WORD + word_bytes(fields &
				      (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));

	return (fields & PERF_SAMPLE_TIME) && at + WORD <= record.len ? load_le64(record.ptr + at)
								      : 0;
}

int perf_record_decode(const struct perf_events *events, struct cursor bytes,
		       struct perf_record *out, struct diag *diag)
{
	uint64_t header;

	memset(out, 0, sizeof *out);
	if (cursor_u64(&bytes, &header, diag) < 0)
		return -1;
	out->type = (uint32_t)header;
	out->misc = (uint16_t)(header >> 32);
	if (out->type != PERF_RECORD_SAMPLE &&
	    (out->type >= COUNT_OF(readers) || !readers[out->type]))
		return 0;
	if (events->all.len == 0)
		return cursor_fault(&bytes, diag, "damaged: a record comes before any event");
	if (find_event(events, &bytes, out, diag) < 0)
		return -1;
	const struct perf_event_attr *attr = &events->all.at[out->event].attr;

	if (out->type == PERF_RECORD_SAMPLE)
		return read_sample(&bytes, attr, out, diag) < 0 ? -1 : 1;
	if (read_trailer(&bytes, attr, out, diag) < 0)
		return -1;
	return readers[out->type](&bytes, out, diag) < 0 ? -1 : 1;
}
