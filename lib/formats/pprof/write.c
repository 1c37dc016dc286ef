#include "formats/pprof/write.h"

#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

static void add_varint(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_add_char(out, (char)(value | 0x80));
	buffer_add_char(out, (char)value);
}

static void add_number(struct buffer *out, unsigned field, uint64_t value)
{
	if (value == 0)
		return;
	add_varint(out, field << 3 | WIRE_VARINT);
	add_varint(out, value);
}

static void add_bytes(struct buffer *out, unsigned field, struct span bytes)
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

static int find_locations(struct pprof_writer *w, const struct sample *sample, struct diag *diag)
{
	while (w->stack.len > 0 && vec_last(&w->stack_ends) >= sample->shared)
		w->stack_ends.len = --w->stack.len;
	for (size_t end = w->stack.len > 0 ? vec_last(&w->stack_ends) : 0; end < sample->depth;) {
		struct span run = { (const char *)&sample->frames[end], 0 };
		uint32_t id;

		do {
			run.len += sizeof *sample->frames;
			end++;
		} while (end < sample->depth &&
			 profile_frame(w->sink.profile, sample->frames[end])->flags &
				 FRAME_INLINED);
		if (strtab_add(&w->locations, run, &id, diag) < 0 ||
		    vec_push(&w->stack, id, diag) < 0 ||
		    vec_push(&w->stack_ends, (uint32_t)end, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct pprof_writer *w = (struct pprof_writer *)sink;

	if (find_locations(w, sample, diag) < 0)
		return -1;
	for (size_t i = w->stack.len; i-- > 0;)
		add_varint(&w->part, w->stack.at[i] + 1);
	add_nested(&w->record, SAMPLE_LOCATION, &w->part);
	for (size_t i = 0; i < sample->value_count; i++)
		add_varint(&w->part, (uint64_t)sample->values[i].value);
	add_nested(&w->record, SAMPLE_VALUE, &w->part);
	add_nested(&w->message, PPROF_SAMPLE, &w->record);
	return buffer_check(&w->message, diag);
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
	return buffer_check(&w->message, diag);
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
	vec_free(&w->stack_ends);
	buffer_free(&w->record);
	buffer_free(&w->part);
}
