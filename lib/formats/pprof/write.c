#include "formats/pprof/write.h"

#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

static size_t put_varint(char *to, uint64_t value)
{
	size_t len = 0;

	for (; value >= 0x80; value >>= 7)
		to[len++] = (char)(value | 0x80);
	to[len] = (char)value;
	return len + 1;
}

static inline size_t varint_size(uint64_t value)
{
	size_t size = 1 + (value >> 7 != 0) + (value >> 14 != 0) + (value >> 21 != 0);

	for (value >>= 28; value != 0; value >>= 7)
		size++;
	return size;
}

/* Of a field of so many bytes. All of ours have a tag of one byte. */
static size_t field_size(size_t size)
{
	return 1 + varint_size(size) + size;
}

static char *put_header(char *to, unsigned field, size_t size)
{
	*to++ = (char)(field << 3 | WIRE_BYTES);
	return to + put_varint(to, size);
}

/* Writes an id so that it ends at `end`, and clobbers up to 8 bytes before. Returns its size. */
static inline size_t put_id_before(char *end, uint64_t id)
{
	size_t size = varint_size(id);
	/* Sizes vary at random, so a loop's branch would often be mispredicted. */
	uint64_t digits = (id & 0x7f) | (id << 1 & 0x7f00) | (id << 2 & 0x7f0000) |
			  (id << 3 & 0x7f000000) | (id << 4 & 0x7f00000000);

	digits = htole64(digits << (64 - 8 * size) | 0x0080808080808080U);
	memcpy(end - sizeof digits, &digits, sizeof digits);
	return size;
}

static inline void add_varint(struct buffer *out, uint64_t value)
{
	char *to = buffer_extend(out, WIRE_MAX_VARINT);

	if (to)
		out->len -= WIRE_MAX_VARINT - put_varint(to, value);
}

static void add_number(struct buffer *out, unsigned field, uint64_t value)
{
	if (value == 0)
		return;
	add_varint(out, field << 3 | WIRE_VARINT);
	add_varint(out, value);
}

static inline void add_bytes(struct buffer *out, unsigned field, struct span bytes)
{
	add_varint(out, field << 3 | WIRE_BYTES);
	add_varint(out, bytes.len);
	buffer_add(out, bytes);
}

/* Moves what was built in *inner into a field of *out. */
static void add_nested(struct buffer *out, unsigned field, struct buffer *inner)
{
	add_bytes(out, field, buffer_span(inner));
	out->failed |= inner->failed;
	inner->len = 0;
}

/* What a stack needs of a frame, in one place and without a hash. */
struct pprof_frame {
	uint32_t alone;	   /* the id of the location that has only this frame, or 0 */
	uint32_t last_run; /* that of the longer location that last ended in it, or 0 */
	bool is_inlined;
};

/* Where the location starts that a frame of the current stack is in. */
struct pprof_level {
	uint32_t first; /* frame */
	uint32_t size;	/* of the encoded ids from the root to there */
};

static int learn_frames(struct pprof_writer *w, struct diag *diag)
{
	const struct profile *p = w->sink.profile;

	while (w->frames.len < strtab_count(&p->frames)) {
		uint32_t flags = profile_frame(p, (uint32_t)w->frames.len)->flags;
		struct pprof_frame frame = { .is_inlined = flags & FRAME_INLINED };

		if (vec_push(&w->frames, frame, diag) < 0)
			return -1;
	}
	return 0;
}

/* Locations are too short to be worth a call of memcmp. */
static bool is_location(const struct pprof_writer *w, uint32_t id, const uint32_t *frames,
			size_t count)
{
	struct span run = strtab_get(&w->locations, id - 1);
	const uint32_t *own = (const void *)run.ptr;
	uint32_t differences = 0;

	if (run.len != count * sizeof *frames)
		return false;
	for (size_t i = 0; i < count; i++)
		differences |= own[i] ^ frames[i];
	return differences == 0;
}

/* Returns the id in the message, or 0 with *diag set. */
static uint32_t find_location(struct pprof_writer *w, const uint32_t *frames, size_t count,
			      struct diag *diag)
{
	struct pprof_frame *last = &w->frames.at[frames[count - 1]];
	struct span run = { (const char *)frames, count * sizeof *frames };
	uint32_t *known = count == 1 ? &last->alone : &last->last_run, index;

	if (*known != 0 && (count == 1 || is_location(w, *known, frames, count)))
		return *known;
	if (strtab_add(&w->locations, run, &index, diag) < 0)
		return 0;
	return *known = index + 1;
}

/* Makes room for `size` bytes, and keeps the old ones at the end. */
static int widen_ids(struct pprof_writer *w, size_t size, struct diag *diag)
{
	size_t old = w->ids.len;

	if (size <= old)
		return 0;
	if (vec_resize(&w->ids, 2 * size, diag) < 0)
		return -1;
	memmove(w->ids.at + w->ids.len - old, w->ids.at, old);
	return 0;
}

/* Ids go leaf first, so they grow backwards, and the part that stacks share is encoded once. */
static int encode_stack(struct pprof_writer *w, const struct sample *sample, struct span *ids,
			struct diag *diag)
{
	const uint32_t *frames = sample->frames;
	const size_t depth = sample->depth;
	const struct pprof_frame *known;
	struct pprof_level level = { 0 }, *levels;
	char *end;

	if (learn_frames(w, diag) < 0 || vec_reserve(&w->levels, sample->depth, diag) < 0 ||
	    widen_ids(w, (sample->depth + 1) * WIRE_MAX_VARINT, diag) < 0)
		return -1;
	levels = w->levels.at;
	known = w->frames.at;
	end = w->ids.at + w->ids.len;
	/* The last shared frame's location may go on differently. */
	if (sample->shared > 0)
		level = levels[sample->shared - 1];
	for (uint32_t next = level.first, id; next < depth; level.first = next) {
		do
			levels[next++] = level;
		while (next < depth && known[frames[next]].is_inlined);
		id = find_location(w, frames + level.first, next - level.first, diag);
		if (id == 0)
			return -1;
		level.size += (uint32_t)put_id_before(end - level.size, id);
	}
	*ids = (struct span){ end - level.size, level.size };
	return 0;
}

static int pass_on(struct pprof_writer *w, size_t least, struct diag *diag)
{
	if (w->gzip && w->message.len >= least)
		gzip_add(w->gzip, &w->message);
	return buffer_check(&w->message, diag);
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct pprof_writer *w = (struct pprof_writer *)sink;
	size_t values = 0, size;
	struct span ids;
	char *to;

	if (encode_stack(w, sample, &ids, diag) < 0)
		return -1;
	/* Samples are most of a message, so their sizes are worked out and they are not copied. */
	for (size_t i = 0; i < sample->value_count; i++)
		values += varint_size((uint64_t)sample->values[i].value);
	size = field_size(ids.len) + field_size(values);
	to = buffer_extend(&w->message, field_size(size));
	if (!to)
		return diag_no_memory(diag);
	to = put_header(put_header(to, PPROF_SAMPLE, size), SAMPLE_LOCATION, ids.len);
	to = put_header(mempcpy(to, ids.ptr, ids.len), SAMPLE_VALUE, values);
	for (size_t i = 0; i < sample->value_count; i++)
		to += put_varint(to, (uint64_t)sample->values[i].value);
	return pass_on(w, GZIP_PIECE_SIZE, diag);
}

static void add_location(struct pprof_writer *w, uint32_t id)
{
	const struct profile *p = w->sink.profile;
	struct span run = strtab_get(&w->locations, id);
	const uint32_t *frames = (const void *)run.ptr;

	add_number(&w->record, LOCATION_ID, id + 1);
	add_number(&w->record, LOCATION_MAPPING,
		   profile_function(p, profile_frame(p, frames[0])->function)->module);
	for (size_t i = run.len / sizeof *frames; i-- > 0;) {
		const struct frame *frame = profile_frame(p, frames[i]);

		add_number(&w->part, LINE_FUNCTION, frame->function + 1);
		add_number(&w->part, LINE_LINE, frame->line);
		add_number(&w->part, LINE_COLUMN, frame->column);
		add_nested(&w->record, LOCATION_LINE, &w->part);
	}
	add_nested(&w->message, PPROF_LOCATION, &w->record);
}

static void add_function(struct pprof_writer *w, uint32_t id)
{
	const struct function *function = profile_function(w->sink.profile, id);

	add_number(&w->record, FUNCTION_ID, id + 1);
	add_number(&w->record, FUNCTION_NAME, function->name);
	add_number(&w->record, FUNCTION_SYSTEM_NAME,
		   function->linkage != 0 ? function->linkage : function->name);
	add_number(&w->record, FUNCTION_FILE, function->file);
	add_number(&w->record, FUNCTION_START_LINE, function->first_line);
	add_nested(&w->message, PPROF_FUNCTION, &w->record);
}

static void add_mapping(struct pprof_writer *w, uint32_t id)
{
	const struct module *module = profile_module(w->sink.profile, id);

	add_number(&w->record, MAPPING_ID, id);
	add_number(&w->record, MAPPING_FILE, module->path);
	add_number(&w->record, MAPPING_BUILD_ID, module->build_id);
	/* There are no addresses, so pprof must not try to symbolise. */
	add_number(&w->record, MAPPING_HAS_FUNCTIONS, 1);
	add_nested(&w->message, PPROF_MAPPING, &w->record);
}

static void add_value_type(struct pprof_writer *w, unsigned field, const struct column *column)
{
	add_number(&w->record, VALUE_TYPE_TYPE, column->type);
	add_number(&w->record, VALUE_TYPE_UNIT, column->unit);
	add_nested(&w->message, field, &w->record);
}

static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct pprof_writer *w = (struct pprof_writer *)sink;
	const struct profile *p = sink->profile;
	uint32_t default_type = 0;

	for (size_t i = 0; i < recording->column_count; i++) {
		const struct column *column = profile_column(p, recording->columns[i].column);

		add_value_type(w, PPROF_SAMPLE_TYPE, column);
		if (recording->columns[i].is_default)
			default_type = column->type;
	}
	for (uint32_t id = 1; id < strtab_count(&p->modules); id++)
		add_mapping(w, id);
	for (uint32_t id = 0; id < strtab_count(&w->locations); id++)
		add_location(w, id);
	for (uint32_t id = 0; id < strtab_count(&p->functions); id++)
		add_function(w, id);
	add_number(&w->message, PPROF_TIME, (uint64_t)recording->start_ns);
	add_number(&w->message, PPROF_DURATION, (uint64_t)recording->duration_ns);
	add_value_type(w, PPROF_PERIOD_TYPE, &recording->period_type);
	add_number(&w->message, PPROF_PERIOD, (uint64_t)recording->period);
	add_number(&w->message, PPROF_DEFAULT_TYPE, default_type);
	for (uint32_t id = 0; id < strtab_count(&p->strings); id++)
		add_bytes(&w->message, PPROF_STRING, profile_string(p, id));
	return pass_on(w, 0, diag);
}

void pprof_writer_init(struct pprof_writer *w, struct profile *profile)
{
	*w = (struct pprof_writer){ .sink = { profile, add_sample, end_input } };
}

void pprof_writer_free(struct pprof_writer *w)
{
	buffer_free(&w->message);
	strtab_free(&w->locations);
	vec_free(&w->levels);
	vec_free(&w->frames);
	vec_free(&w->ids);
	buffer_free(&w->record);
	buffer_free(&w->part);
}
