#include "formats/pprof/tables.h"

#include "base/pattern.h"

/* Fields may come in any order, so they are listed first and then read in the order of need. */
struct field_lists {
	u32_vec offsets[PPROF_FIELDS]; /* in the message, of each field of that number */
	struct cursor message;
};

typedef int field_reader(struct pprof_tables *t, const struct wire_field *field, struct diag *diag);

static int list_fields(struct field_lists *lists, struct diag *diag)
{
	struct cursor c = lists->message;
	struct wire_field field;

	while (c.rest.len > 0) {
		uint32_t offset = (uint32_t)(lists->message.rest.len - c.rest.len);

		if (wire_next(&c, &field, diag) <= 0)
			return -1;
		if (field.number < PPROF_FIELDS && field.number != PPROF_SAMPLE &&
		    vec_push(&lists->offsets[field.number], offset, diag) < 0)
			return -1;
	}
	return 0;
}

static int read_each(struct pprof_tables *t, const struct field_lists *lists, int number,
		     enum wire_type type, field_reader *read, struct diag *diag)
{
	for (size_t i = 0; i < lists->offsets[number].len; i++) {
		struct cursor c = lists->message;
		struct wire_field field;

		c.rest = span_from(c.rest, lists->offsets[number].at[i]);
		if (wire_next(&c, &field, diag) <= 0 || wire_expect(&field, type, diag) < 0)
			return -1;
		if (read(t, &field, diag) < 0)
			return diag_locate(diag, DIAG_OFFSET, c.name, cursor_offset(&field.body));
	}
	return 0;
}

static int add_id(struct pprof_ids *ids, const char *what, uint64_t id, size_t value,
		  struct diag *diag)
{
	if (id == 0)
		return diag_set(diag, "damaged: a %s has no id", what);
	if (pprof_ids_get(ids, id) != NO_ID)
		return diag_set(diag, "two %ss have id %" PRIu64 "; was it joined with cat?", what,
				id);
	if (id >= ids->dense.len)
		return map_put(&ids->sparse, id, (uint32_t)value, diag);
	ids->dense.at[id] = (uint32_t)value + 1;
	return 0;
}

int pprof_string(const struct pprof_tables *t, uint64_t index, uint32_t *id, struct diag *diag)
{
	if (index >= t->strings.len)
		return diag_set(diag, "cut short or damaged: string %" PRIu64 " of %zu is used",
				index, t->strings.len);
	*id = t->strings.at[index];
	return 0;
}

static int read_string(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	uint32_t id;

	if (t->strings.len == 0 && field->body.rest.len > 0)
		return diag_set(diag, "damaged: the first string is not empty");
	if (profile_add_string(t->profile, field->body.rest, &id, diag) < 0)
		return -1;
	return vec_push(&t->strings, id, diag);
}

static int read_value_type(struct pprof_tables *t, const struct wire_field *field,
			   struct column *out, struct diag *diag)
{
	uint64_t f[VALUE_TYPE_FIELDS];

	if (wire_record(field, f, COUNT_OF(f), diag) < 0 ||
	    pprof_string(t, f[VALUE_TYPE_TYPE], &out->type, diag) < 0)
		return -1;
	return pprof_string(t, f[VALUE_TYPE_UNIT], &out->unit, diag);
}

static int read_sample_type(struct pprof_tables *t, const struct wire_field *field,
			    struct diag *diag)
{
	struct recording_column added = { 0 };
	struct column names;

	if (t->columns.len == RECORDING_MAX_COLUMNS)
		return diag_set(diag, "more sample types than the limit of %d",
				RECORDING_MAX_COLUMNS);
	if (read_value_type(t, field, &names, diag) < 0 ||
	    profile_add_column(t->profile, profile_string(t->profile, names.type),
			       profile_string(t->profile, names.unit), &added.column, diag) < 0)
		return -1;
	for (size_t i = 0; i < t->columns.len; i++)
		if (t->columns.at[i].column == added.column)
			return diag_set(
				diag, "the sample type '%s' occurs twice; was it joined with cat?",
				profile_string(t->profile, names.type).ptr);
	return vec_push(&t->columns, added, diag);
}

static int read_period_type(struct pprof_tables *t, const struct wire_field *field,
			    struct diag *diag)
{
	return read_value_type(t, field, &t->recording.period_type, diag);
}

static int read_default_type(struct pprof_tables *t, const struct wire_field *field,
			     struct diag *diag)
{
	bool found = false;
	uint32_t type;

	if (pprof_string(t, field->value, &type, diag) < 0)
		return -1;
	for (size_t i = 0; i < t->columns.len; i++) {
		struct recording_column *column = &t->columns.at[i];

		column->is_default = !found && type != 0 &&
				     profile_column(t->profile, column->column)->type == type;
		found |= column->is_default;
	}
	return 0;
}

static int read_time(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	(void)diag;
	if (field->number == PPROF_TIME)
		t->recording.start_ns = (int64_t)field->value;
	else if (field->number == PPROF_DURATION)
		t->recording.duration_ns = (int64_t)field->value;
	else
		t->recording.period = (int64_t)field->value;
	return 0;
}

static int read_pattern(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	struct pattern **pattern = field->number == PPROF_DROP_FRAMES ? &t->drop : &t->keep;
	uint32_t source;

	if (pprof_string(t, field->value, &source, diag) < 0)
		return -1;
	if (source == 0)
		return 0;
	pattern_free(*pattern);
	*pattern = pattern_compile(profile_string(t->profile, source), PATTERN_WHOLE, diag);
	return *pattern ? 0 : -1;
}

static int read_mapping(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	struct module module = { 0 };
	struct pprof_mapping mapping;
	uint64_t f[MAPPING_FIELDS];

	if (wire_record(field, f, COUNT_OF(f), diag) < 0 ||
	    pprof_string(t, f[MAPPING_FILE], &module.path, diag) < 0 ||
	    pprof_string(t, f[MAPPING_BUILD_ID], &module.build_id, diag) < 0)
		return -1;
	if (span_starts(profile_string(t->profile, module.path), SPAN("[kernel")))
		module.kind = MODULE_KERNEL;
	if (profile_add_module(t->profile, module, &mapping.module, diag) < 0 ||
	    add_id(&t->mapping_ids, "mapping", f[MAPPING_ID], t->mappings.len, diag) < 0)
		return -1;
	mapping.start = f[MAPPING_START];
	mapping.limit = f[MAPPING_LIMIT];
	mapping.offset = f[MAPPING_OFFSET];
	return vec_push(&t->mappings, mapping, diag);
}

/* Some profilers mark an unknown line with a negative number. */
static uint32_t known_line(uint64_t line)
{
	return line <= UINT32_MAX ? (uint32_t)line : 0;
}

static int read_function(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	struct function function = { 0 };
	uint64_t f[FUNCTION_FIELDS];

	if (wire_record(field, f, COUNT_OF(f), diag) < 0 ||
	    pprof_string(t, f[FUNCTION_NAME], &function.name, diag) < 0 ||
	    pprof_string(t, f[FUNCTION_SYSTEM_NAME], &function.linkage, diag) < 0 ||
	    pprof_string(t, f[FUNCTION_FILE], &function.file, diag) < 0 ||
	    add_id(&t->function_ids, "function", f[FUNCTION_ID], t->functions.len, diag) < 0)
		return -1;
	function.first_line = known_line(f[FUNCTION_START_LINE]);
	if (!t->is_go_cpu)
		t->is_go_cpu = span_ends(profile_string(t->profile, function.file), SPAN(".go")) &&
			       span_equal(profile_string(t->profile, t->recording.period_type.type),
					  SPAN("cpu"));
	return vec_push(&t->functions, ((struct pprof_function){ function, NO_ID }), diag);
}

/* Reads a location's plain fields into numbers[FIELD], and its lines into t->lines. */
static int read_location_fields(struct pprof_tables *t, struct cursor c,
				uint64_t numbers[LOCATION_LINE], struct diag *diag)
{
	struct wire_field field;
	int rc;

	t->lines.len = 0;
	while ((rc = wire_next(&c, &field, diag)) > 0) {
		if (field.number < LOCATION_LINE) {
			if (wire_expect(&field, WIRE_VARINT, diag) < 0)
				return -1;
			numbers[field.number] = field.value;
		} else if (field.number == LOCATION_LINE) {
			if (sample_check_depth(t->lines.len + 2, diag) < 0 ||
			    vec_reserve(&t->lines, 1, diag) < 0 ||
			    wire_record(&field, t->lines.at[t->lines.len].fields, LINE_FIELDS,
					diag) < 0)
				return -1;
			t->lines.len++;
		}
	}
	return rc;
}

static int add_waiting_frames(struct pprof_tables *t, struct diag *diag)
{
	for (size_t i = 0; i < t->waiting_count; i++)
		if (profile_add_frame(t->profile, t->waiting[i].frame,
				      &t->frames.at[t->waiting[i].index], diag) < 0)
			return -1;
	t->waiting_count = 0;
	return 0;
}

static int add_line(struct pprof_tables *t, const uint64_t f[LINE_FIELDS], uint32_t module,
		    uint32_t flags, struct diag *diag)
{
	struct pprof_waiting_frame *waiting;
	struct pprof_function *function;
	uint32_t index = pprof_ids_get(&t->function_ids, f[LINE_FUNCTION]);

	if (index == NO_ID)
		return diag_set(diag, "cut short or damaged: function %" PRIu64 " is missing",
				f[LINE_FUNCTION]);
	function = &t->functions.at[index];
	if (function->id == NO_ID || function->fields.module != module) {
		function->fields.module = module;
		if (profile_add_function(t->profile, function->fields, &function->id, diag) < 0)
			return -1;
	}
	waiting = &t->waiting[t->waiting_count++];
	waiting->frame = (struct frame){ .function = function->id,
					 .line = known_line(f[LINE_LINE]),
					 .column = known_line(f[LINE_COLUMN]),
					 .flags = flags };
	waiting->index = (uint32_t)t->frames.len++;
	profile_expect_frame(t->profile, &waiting->frame);
	/* drop_frames looks at each location's frames at once. */
	return t->waiting_count == COUNT_OF(t->waiting) || t->drop ? add_waiting_frames(t, diag)
								   : 0;
}

/* Lines run from the innermost outwards, and only the last was really called. */
static int add_lines(struct pprof_tables *t, uint32_t module, struct diag *diag)
{
	if (vec_reserve(&t->frames, t->lines.len, diag) < 0)
		return -1;
	for (size_t i = t->lines.len; i-- > 0;)
		if (add_line(t, t->lines.at[i].fields, module,
			     i + 1 < t->lines.len ? FRAME_INLINED : 0, diag) < 0)
			return -1;
	return 0;
}

/* It is named after the module. */
static int add_unknown_frame(struct pprof_tables *t, uint32_t module, struct diag *diag)
{
	struct frame frame = { 0 };
	uint32_t id;

	if (profile_add_function(t->profile, (struct function){ .module = module }, &frame.function,
				 diag) < 0 ||
	    profile_add_frame(t->profile, frame, &id, diag) < 0)
		return -1;
	return vec_push(&t->frames, id, diag);
}

static int read_location(struct pprof_tables *t, const struct wire_field *field, struct diag *diag)
{
	struct pprof_location location = { .first_frame = (uint32_t)t->frames.len };
	uint64_t f[LOCATION_LINE] = { 0 };
	uint32_t mapping, module;
	bool is_named;

	if (read_location_fields(t, field->body, f, diag) < 0 ||
	    add_id(&t->location_ids, "location", f[LOCATION_ID], t->locations.len, diag) < 0)
		return -1;
	mapping = pprof_ids_get(&t->mapping_ids, f[LOCATION_MAPPING]);
	module = mapping == NO_ID ? 0 : t->mappings.at[mapping].module;
	if (add_lines(t, module, diag) < 0)
		return -1;
	if (t->lines.len == 0 && t->binaries && mapping != NO_ID &&
	    pprof_add_located_frames(t, &t->mappings.at[mapping], f[LOCATION_ADDRESS], diag) < 0)
		return -1;
	is_named = t->frames.len > location.first_frame;
	if (!is_named && add_unknown_frame(t, module, diag) < 0)
		return -1;
	location.frame_count = (t->frames.len - location.first_frame) & PPROF_MAX_FRAMES;
	if (is_named && pprof_cut_location(t, &location, diag) < 0)
		return -1;
	return vec_push(&t->locations, location, diag);
}

static int read_listed(struct pprof_tables *t, const struct field_lists *lists, struct diag *diag)
{
	static const struct {
		int number;
		enum wire_type type;
		field_reader *read;
	} steps[] = {
		{ PPROF_STRING, WIRE_BYTES, read_string },
		{ PPROF_SAMPLE_TYPE, WIRE_BYTES, read_sample_type },
		{ PPROF_DEFAULT_TYPE, WIRE_VARINT, read_default_type },
		{ PPROF_PERIOD_TYPE, WIRE_BYTES, read_period_type },
		{ PPROF_PERIOD, WIRE_VARINT, read_time },
		{ PPROF_TIME, WIRE_VARINT, read_time },
		{ PPROF_DURATION, WIRE_VARINT, read_time },
		{ PPROF_DROP_FRAMES, WIRE_VARINT, read_pattern },
		{ PPROF_KEEP_FRAMES, WIRE_VARINT, read_pattern },
		{ PPROF_MAPPING, WIRE_BYTES, read_mapping },
		{ PPROF_FUNCTION, WIRE_BYTES, read_function },
		{ PPROF_LOCATION, WIRE_BYTES, read_location },
	};

	if (vec_resize(&t->mapping_ids.dense, lists->offsets[PPROF_MAPPING].len + 1, diag) < 0 ||
	    vec_resize(&t->function_ids.dense, lists->offsets[PPROF_FUNCTION].len + 1, diag) < 0 ||
	    vec_resize(&t->location_ids.dense, lists->offsets[PPROF_LOCATION].len + 1, diag) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (read_each(t, lists, steps[i].number, steps[i].type, steps[i].read, diag) < 0)
			return -1;
	if (add_waiting_frames(t, diag) < 0)
		return -1;
	return vec_resize(&t->frames, t->frames.len + PPROF_FRAME_SLACK, diag);
}

int pprof_tables_read(struct pprof_tables *t, struct cursor message, struct diag *diag)
{
	struct field_lists lists = { .message = message };
	int rc = list_fields(&lists, diag) < 0 ? -1 : read_listed(t, &lists, diag);
	bool has_default = false;

	for (size_t i = 0; i < PPROF_FIELDS; i++)
		vec_free(&lists.offsets[i]);
	if (rc < 0)
		return -1;
	if (t->columns.len == 0)
		return diag_offset(diag, message.name, message.end_offset,
				   "cut short or damaged: the profile has no sample type");
	for (size_t i = 0; i < t->columns.len; i++)
		has_default |= t->columns.at[i].is_default;
	vec_last(&t->columns).is_default |= !has_default;
	t->recording.name = message.name;
	t->recording.columns = t->columns.at;
	t->recording.column_count = t->columns.len;
	return 0;
}

static void free_ids(struct pprof_ids *ids)
{
	vec_free(&ids->dense);
	map_free(&ids->sparse);
}

void pprof_tables_free(struct pprof_tables *t)
{
	vec_free(&t->columns);
	vec_free(&t->locations);
	vec_free(&t->frames);
	vec_free(&t->strings);
	vec_free(&t->functions);
	vec_free(&t->mappings);
	vec_free(&t->lines);
	free_ids(&t->location_ids);
	free_ids(&t->function_ids);
	free_ids(&t->mapping_ids);
	pattern_free(t->drop);
	pattern_free(t->keep);
}
