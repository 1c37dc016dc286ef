/* The samples of a pprof profile. */
#include "formats/formats.h"

#include "formats/pprof/tables.h"

/* Protobuf's own limit for a message. */
#define MAX_MESSAGE ((size_t)2 << 30)

/* Go's CPU profiler keeps this many frames, and loses the root end of a deeper stack. */
enum { GO_MAX_DEPTH = 64 };

struct pprof_reader {
	struct pprof_tables tables;
	struct sink *sink;
	/* Of the current sample: */
	u64_vec location_ids, numbers;
	u32_vec frames;
	VEC(struct sample_label) labels;
	struct sample_value values[RECORDING_MAX_COLUMNS];
};

/* Protobuf has no magic number, but a profile starts with a field of its own and is not text. */
static bool recognise(struct span head)
{
	if (head.len == 0)
		return false;
	unsigned number = (unsigned char)head.ptr[0] >> 3, type = head.ptr[0] & 7;
	bool is_bytes = number <= PPROF_STRING || number == PPROF_PERIOD_TYPE;

	if (number == 0 || (number < PPROF_FIELDS && number != PPROF_COMMENT &&
			    type != (is_bytes ? WIRE_BYTES : WIRE_VARINT)))
		return false;
	return span_is_binary(head);
}

static int read_label(struct pprof_reader *r, const struct wire_field *field, struct diag *diag)
{
	struct sample_label label;
	uint64_t f[LABEL_FIELDS];

	if (wire_record(field, f, COUNT_OF(f), diag) < 0 ||
	    pprof_string(&r->tables, f[LABEL_KEY], &label.key, diag) < 0 ||
	    pprof_string(&r->tables, f[LABEL_TEXT], &label.text, diag) < 0 ||
	    pprof_string(&r->tables, f[LABEL_UNIT], &label.unit, diag) < 0)
		return -1;
	label.number = (int64_t)f[LABEL_NUMBER];
	return vec_push(&r->labels, label, diag);
}

static int read_fields(struct pprof_reader *r, struct cursor c, struct diag *diag)
{
	struct wire_field field;
	int rc;

	r->location_ids.len = r->numbers.len = r->labels.len = 0;
	while ((rc = wire_next(&c, &field, diag)) > 0) {
		if (field.number == SAMPLE_LOCATION)
			rc = wire_numbers(&field, &r->location_ids, SAMPLE_MAX_DEPTH, diag);
		else if (field.number == SAMPLE_VALUE)
			rc = wire_numbers(&field, &r->numbers, RECORDING_MAX_COLUMNS, diag);
		else if (field.number == SAMPLE_LABEL)
			rc = read_label(r, &field, diag);
		if (rc < 0)
			return -1;
	}
	return rc;
}

/* Locations run from the leaf to the root. */
static int build_stack(struct pprof_reader *r, struct sample *sample, struct diag *diag)
{
	/* Copies, so that the stores below cannot alias them. */
	const struct pprof_ids known = r->tables.location_ids;
	const struct pprof_location *locations = r->tables.locations.at;
	const uint32_t *all_frames = r->tables.frames.at;
	const uint64_t *ids = r->location_ids.at;
	size_t count = r->location_ids.len, depth = 0;
	size_t dropped = r->tables.drop ? pprof_count_dropped(&r->tables, &r->location_ids) : 0;
	uint32_t *stack;

	if (sample_check_depth(count, diag) < 0 ||
	    vec_reserve(&r->frames, count * PPROF_FRAME_SLACK, diag) < 0)
		return -1;
	stack = r->frames.at;
	for (size_t i = count; i-- > dropped;) {
		uint32_t index = pprof_ids_get(&known, ids[i]);
		struct pprof_location location;

		if (index == NO_ID)
			return diag_set(diag,
					"cut short or damaged: location %" PRIu64 " is missing",
					ids[i]);
		location = locations[index];
		/* A fixed size needs no call and no loop, and nearly always suffices. */
		memcpy(stack + depth, all_frames + location.first_frame,
		       PPROF_FRAME_SLACK * sizeof *stack);
		if (location.frame_count > PPROF_FRAME_SLACK) {
			if (sample_check_depth(depth + location.frame_count, diag) < 0 ||
			    vec_reserve(&r->frames,
					depth + location.frame_count + i * PPROF_FRAME_SLACK,
					diag) < 0)
				return -1;
			stack = r->frames.at;
			memcpy(stack + depth, all_frames + location.first_frame,
			       location.frame_count * sizeof *stack);
		}
		depth += location.frame_count;
	}
	sample->frames = stack;
	sample->depth = depth;
	return sample_check_depth(depth, diag);
}

static int read_sample(struct pprof_reader *r, const struct wire_field *field, struct diag *diag)
{
	struct pprof_tables *t = &r->tables;
	struct sample sample = { .values = r->values, .value_count = t->columns.len };

	if (wire_expect(field, WIRE_BYTES, diag) < 0 || read_fields(r, field->body, diag) < 0 ||
	    build_stack(r, &sample, diag) < 0)
		return -1;
	if (r->numbers.len != t->columns.len)
		return diag_set(diag, "damaged: a sample has %zu values for %zu sample types",
				r->numbers.len, t->columns.len);
	for (size_t i = 0; i < t->columns.len; i++)
		r->values[i] =
			(struct sample_value){ t->columns.at[i].column, (int64_t)r->numbers.at[i] };
	if (t->is_go_cpu && sample.depth >= GO_MAX_DEPTH)
		sample.cut_short = magnitude_of(r->values[0].value);
	t->recording.cut_short += sample.cut_short;
	sample.labels = r->labels.at;
	sample.label_count = r->labels.len;
	return r->sink->add_sample(r->sink, &sample, diag);
}

static int read_message(struct pprof_reader *r, struct cursor message, struct diag *diag)
{
	struct wire_field field;
	uint32_t count_column;
	int rc;

	if (pprof_tables_read(&r->tables, message, diag) < 0 ||
	    profile_add_count_column(r->sink->profile, &count_column, diag) < 0)
		return -1;
	r->tables.is_go_cpu &= r->tables.columns.at[0].column == count_column;
	while ((rc = wire_next(&message, &field, diag)) > 0)
		if (field.number == PPROF_SAMPLE && read_sample(r, &field, diag) < 0)
			return diag_locate(diag, DIAG_OFFSET, message.name,
					   cursor_offset(&field.body));
	return rc < 0 ? -1 : r->sink->end_input(r->sink, &r->tables.recording, diag);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct pprof_reader r = {
		.tables = { .profile = sink->profile, .binaries = options->binaries }, .sink = sink
	};
	struct span message;
	int rc;

	if (input_all(in, MAX_MESSAGE, &message, diag) < 0)
		return -1;
	rc = read_message(&r, cursor_over(message, in->name, 0), diag);
	pprof_tables_free(&r.tables);
	vec_free(&r.location_ids);
	vec_free(&r.numbers);
	vec_free(&r.frames);
	vec_free(&r.labels);
	return rc;
}

const struct format pprof_format = {
	.name = "pprof",
	.recognise = recognise,
	.read_samples = read_samples,
};
