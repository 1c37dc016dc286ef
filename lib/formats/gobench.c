/* gobench.c: Go's benchmark format: results, configuration and unit metadata among other lines. */
#include "base/pattern.h"
#include "base/real.h"
#include "base/utf8.h"
#include "bench/record.h"
#include "formats/formats.h"

struct reader {
	struct input *in;
	struct record_sink *sink;
	VEC(struct measurement) measurements;
	struct pattern *key_pattern; /* compiled for the first key that is not ASCII */
};

/* The length of the white space character at `at`, or 0. */
static inline size_t space_at(const char *at, const char *end)
{
	struct span rest = { at, (size_t)(end - at) };

	if ((signed char)*at >= 0)
		return utf8_is_space((uint32_t)*at);
	return utf8_is_space(utf8_next(&rest)) ? (size_t)(rest.ptr - at) : 0;
}

/* Takes a field, which may be empty, and the white space after it. */
static inline struct span take_field(struct span *rest)
{
	const char *at = rest->ptr, *end = at + rest->len;
	struct span field = *rest;
	size_t step;

	while (at < end && ((signed char)*at > ' ' || space_at(at, end) == 0))
		at++;
	field.len = (size_t)(at - field.ptr);
	for (; at < end; at += step) {
		while (*at == ' ' && at + 1 < end)
			at++;
		if ((signed char)*at > ' ' || (step = space_at(at, end)) == 0)
			break;
	}
	*rest = (struct span){ at, (size_t)(end - at) };
	return field;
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

static int read_result(struct reader *r, struct span rest, struct diag *diag)
{
	size_t whole = rest.len;
	struct bench_record record = { .name = take_field(&rest) };
	const char *fault;

	if (record.name.len == whole) /* go test -v announces a benchmark so */
		return 0;
	if (rest.len == 0)
		return complain(r, "missing iteration count", diag);
	if ((fault = fault_of_count(take_field(&rest))))
		return complain(r, fault, diag);
	if (rest.len == 0)
		return complain(r, "missing measurements", diag);
	for (r->measurements.len = 0; rest.len > 0;) {
		struct measurement m;
		enum real_status status = real_parse(take_field(&rest), &m.value);

		if (status == REAL_INVALID)
			return complain(r, "parsing measurement: invalid syntax", diag);
		if (status == REAL_OUT_OF_RANGE)
			return complain(r, "parsing measurement: value out of range", diag);
		if (rest.len == 0)
			return complain(r, "missing units", diag);
		m.unit = take_field(&rest);
		if (vec_push(&r->measurements, m, diag) < 0)
			return -1;
	}
	record.measurements = r->measurements.at;
	record.count = r->measurements.len;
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
		return read_result(r, span_from(line, strlen("Benchmark")), diag);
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
	pattern_free(r.key_pattern);
	return rc;
}

/* It has no mark to be known by: it is what an input in no other format is read as. */
const struct format gobench_format = { .name = "go", .read_records = read_records };
