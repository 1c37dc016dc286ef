/* gobench.c: Go's benchmark format: results, configuration and unit metadata among other lines. */
#include "base/pattern.h"
#include "base/real.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "bench/record.h"
#include "formats/formats.h"

struct reader {
	struct input *in;
	struct record_sink *sink;
	/* Only room, for the line at hand: */
	VEC(struct measurement) measurements;
	u32_vec edges;

	struct pattern *key_pattern; /* compiled for the first key that is not ASCII */
};

/* The length of the white space character that starts non-empty text, or 0. */
static size_t space_length(struct span text)
{
	struct span rest = text;

	return utf8_is_space(utf8_next(&rest)) ? text.len - rest.len : 0;
}

/* Takes a field, which may be empty, and the white space after it. */
static struct span take_field(struct span *rest)
{
	struct span field = span_head(*rest, 0);
	size_t step;

	for (; rest->len > 0 && space_length(*rest) == 0; field.len++)
		*rest = span_from(*rest, 1);
	while (rest->len > 0 && (step = space_length(*rest)) > 0)
		*rest = span_from(*rest, step);
	return field;
}

/* Finds the edges of a line of printable ASCII and tabs. Returns how many, or 0 for another line.
 */
static size_t find_edges_quickly(struct span line, uint32_t *edges)
{
	uint32_t before = 0;
	size_t count = 0;

	if (line.len < SIMD_WIDTH)
		return 0;
	for (size_t at = 0; at < line.len; at += SIMD_WIDTH) {
		size_t from = MIN(at, line.len - SIMD_WIDTH); /* the last load overlaps */
		bytes16 bytes = simd_load(line.ptr + from);
		uint32_t inside = simd_mask(bytes > ' ') >> (at - from);

		if (simd_mask((bytes < ' ') & (bytes != '\t')))
			return 0;
		for (uint16_t turns = (uint16_t)(inside ^ (inside << 1 | before)); turns;
		     turns &= turns - 1)
			edges[count++] = (uint32_t)at + (uint32_t)__builtin_ctz(turns);
		before = inside >> (SIMD_WIDTH - 1);
	}
	if (before)
		edges[count++] = (uint32_t)line.len;
	return count;
}

/* Notes where each field starts and ends, in a line that starts with one. Returns their number. */
static size_t find_edges(struct span line, uint32_t *edges)
{
	size_t count = find_edges_quickly(line, edges);

	if (count > 0)
		return count / 2;
	for (struct span rest = line; rest.len > 0; count += 2) {
		edges[count] = (uint32_t)(line.len - rest.len);
		edges[count + 1] = edges[count] + (uint32_t)take_field(&rest).len;
	}
	return count / 2;
}

static struct span field_at(struct span line, const uint32_t *edges, size_t i)
{
	return span_from(span_head(line, edges[2 * i + 1]), edges[2 * i]);
}

static int complain(const struct reader *r, const char *text, struct diag *diag)
{
	diag_warn(diag, "%s:%" PRIu64 ": %s", r->in->name, r->in->line, text);
	r->sink->skipped++;
	return 0;
}

/* NULL if the count is a signed 64-bit integer. */
static const char *fault_of_count(struct span count)
{
	bool negative = count.ptr[0] == '-';
	struct span digits = span_from(count, negative || count.ptr[0] == '+');
	uint64_t value;
	size_t i = 0;

	while (i < digits.len && ascii_is_digit(digits.ptr[i]))
		i++;
	if (i == 0 || i < digits.len)
		return "parsing iteration count: invalid syntax";
	if (i > 18 && (!span_to_u64(digits, &value) || value > (uint64_t)INT64_MAX + negative))
		return "parsing iteration count: value out of range";
	return NULL;
}

static int read_result(struct reader *r, struct span line, struct diag *diag)
{
	struct bench_record record;
	const char *fault;
	size_t fields;

	if (vec_reserve(&r->edges, line.len + 1, diag) < 0)
		return -1;
	fields = find_edges(line, r->edges.at);
	record.name = field_at(line, r->edges.at, 0);
	if (record.name.len == line.len) /* go test -v announces a benchmark so */
		return 0;
	if (fields == 1)
		return complain(r, "missing iteration count", diag);
	if ((fault = fault_of_count(field_at(line, r->edges.at, 1))))
		return complain(r, fault, diag);
	if (fields == 2)
		return complain(r, "missing measurements", diag);
	if (vec_reserve(&r->measurements, fields / 2, diag) < 0)
		return -1;
	for (size_t i = 2; i < fields; i += 2) {
		struct measurement *m = &r->measurements.at[i / 2 - 1];
		enum real_status status = real_parse(field_at(line, r->edges.at, i), &m->value);

		if (status == REAL_INVALID)
			return complain(r, "parsing measurement: invalid syntax", diag);
		if (status == REAL_OUT_OF_RANGE)
			return complain(r, "parsing measurement: value out of range", diag);
		if (i + 1 == fields)
			return complain(r, "missing units", diag);
		m->unit = field_at(line, r->edges.at, i + 1);
	}
	record.name = span_from(record.name, strlen("Benchmark"));
	record.measurements = r->measurements.at;
	record.count = fields / 2 - 1;
	return r->sink->add_record(r->sink, &record, diag);
}

static int read_unit(struct reader *r, struct span rest, struct diag *diag)
{
	struct span unit = take_field(&rest), key, value;

	if (unit.len == 0)
		return complain(r, "missing unit", diag);
	while (rest.len > 0) {
		int rc = span_cut(take_field(&rest), '=', &key, &value) && key.len > 0
				 ? r->sink->describe_unit(r->sink, unit, key, value, diag)
				 : complain(r, "expected key=value", diag);

		if (rc < 0)
			return -1;
		if (rc > 0)
			complain(r, diag->text, diag);
	}
	return 0;
}

/* 1 if a word starts with a lower-case letter and has no upper-case one, else 0; or -1. */
static int is_key(struct reader *r, struct span word, struct diag *diag)
{
	bool ascii = true;

	for (size_t i = 0; i < word.len; i++) {
		if (word.ptr[i] >= 'A' && word.ptr[i] <= 'Z')
			return 0;
		ascii &= (signed char)word.ptr[i] >= 0;
	}
	if (ascii)
		return word.len > 0 && word.ptr[0] >= 'a' && word.ptr[0] <= 'z';
	if (!r->key_pattern)
		r->key_pattern = pattern_compile(SPAN("\\p{Ll}\\P{Lu}*+"), PATTERN_WHOLE, diag);
	return r->key_pattern ? pattern_match(r->key_pattern, word, diag) : -1;
}

static int read_line(struct reader *r, struct span line, struct diag *diag)
{
	struct span rest = line, first, key, value;
	int rc;

	if (span_starts(line, SPAN("Benchmark")))
		return read_result(r, line, diag);
	first = take_field(&rest);
	if (span_equal(first, SPAN("Unit")))
		return read_unit(r, rest, diag);
	if (!span_cut(first, ':', &key, &value))
		return 0;
	value = span_from(line, key.len + 1);
	while (value.len > 0 && (value.ptr[0] == ' ' || value.ptr[0] == '\t'))
		value = span_from(value, 1);
	if (value.len > 0 && value.len == line.len - key.len - 1) /* as in "http://" */
		return 0;
	rc = is_key(r, key, diag);
	return rc <= 0 ? rc : r->sink->set_config(r->sink, key, value, diag);
}

static int read_records(struct input *in, struct record_sink *sink, struct diag *diag)
{
	struct reader r = { .in = in, .sink = sink };
	struct span line;
	int rc;

	while ((rc = input_line(in, &line, diag)) > 0)
		if (read_line(&r, line, diag) < 0) {
			rc = diag_locate(diag, DIAG_LINE, in->name, in->line);
			break;
		}
	vec_free(&r.measurements);
	vec_free(&r.edges);
	pattern_free(r.key_pattern);
	return rc;
}

/* It has no mark to be known by: it is what an input in no other format is read as. */
const struct format gobench_format = { .name = "go", .read_records = read_records };
