#include "formats/pprof/write.h"

#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

enum { VARINT_MAX = 10 };

static size_t put_varint(char *to, uint64_t value)
{
	size_t len = 0;

	for (; value >= 0x80; value >>= 7)
		to[len++] = (char)(value | 0x80);
	to[len] = (char)value;
	return len + 1;
}

static inline void add_varint(struct buffer *out, uint64_t value)
{
	char *to = buffer_extend(out, VARINT_MAX);

	if (to)
		out->len -= VARINT_MAX - put_varint(to, value);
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

/* One location of the current stack. */
struct pprof_level {
	uint32_t end;  /* the number of frames up to its end */
	uint32_t size; /* of the encoded ids from the root to it */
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

/* Returns the id in the message, or 0 with *diag set. */
static uint32_t find_location(struct pprof_writer *w, const uint32_t *frames, size_t count,
			      struct diag *diag)
{
	struct pprof_frame *last = &w->frames.at[frames[count - 1]];
	struct span run = { (const char *)frames, count * sizeof *frames };
	uint32_t *known = count == 1 ? &last->alone : &last->last_run, index;

	if (*known != 0 && (count == 1 || span_equal(strtab_get(&w->locations, *known - 1), run)))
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
	struct pprof_level level = { 0 };

	while (w->stack.len > 0 && vec_last(&w->stack).end >= sample->shared)
		w->stack.len--;
	if (w->stack.len > 0)
		level = vec_last(&w->stack);
	if (learn_frames(w, diag) < 0 || vec_reserve(&w->stack, sample->depth, diag) < 0 ||
	    widen_ids(w, (sample->depth + 1) * VARINT_MAX, diag) < 0)
		return -1;
	while (level.end < sample->depth) {
		uint32_t first = level.end++, id;

		while (level.end < sample->depth &&
		       w->frames.at[sample->frames[level.end]].is_inlined)
			level.end++;
		id = find_location(w, sample->frames + first, level.end - first, diag);
		if (id == 0)
			return -1;
		level.size += howmany(32 - __builtin_clz(id), 7);
		put_varint(w->ids.at + w->ids.len - level.size, id);
		w->stack.at[w->stack.len++] = level;
	}
	*ids = (struct span){ w->ids.at + w->ids.len - level.size, level.size };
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
	struct span ids;

	if (encode_stack(w, sample, &ids, diag) < 0)
		return -1;
	add_bytes(&w->record, SAMPLE_LOCATION, ids);
	for (size_t i = 0; i < sample->value_count; i++)
		add_varint(&w->part, (uint64_t)sample->values[i].value);
	add_nested(&w->record, SAMPLE_VALUE, &w->part);
	add_nested(&w->message, PPROF_SAMPLE, &w->record);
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
	vec_free(&w->stack);
	vec_free(&w->frames);
	vec_free(&w->ids);
	buffer_free(&w->record);
	buffer_free(&w->part);
}
