#include "formats/perf/columns.h"

#include "base/buffer.h"

static bool is_software(const struct perf_event_attr *attr, uint64_t config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return is_software(attr, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(attr, PERF_COUNT_SW_TASK_CLOCK);
}

/* "cycles" for "cycles:ppu", and "cpu-clock" for "cpu-clock/period=100000/u". */
static struct span plain_name(const struct perf_event *event)
{
	struct span name = span_of(event->name ? event->name : ""), stem, rest;

	if (event->attr.type == PERF_TYPE_SOFTWARE && span_cut(name, '/', &stem, &rest) &&
	    !span_equal(stem, SPAN("software")))
		return stem;
	if (event->attr.type != PERF_TYPE_TRACEPOINT && span_cut_last(name, ':', &stem, &rest) &&
	    strspn(rest.ptr, "ukhIGHpPSDWebR") == rest.len)
		return stem;
	return name;
}

/* Modifiers are left out, so that recordings merge, unless they alone tell two events apart. */
static void write_name(struct buffer *out, const struct perf_events *events, size_t index)
{
	const struct perf_event *event = &events->all.at[index];
	struct span name = plain_name(event);
	size_t equal_before = 0;
	bool clashes = false;

	if (name.len == 0) {
		buffer_printf(out, "event%zu", index + 1);
		return;
	}
	for (size_t i = 0; i < events->all.len; i++) {
		if (i == index || !span_equal(plain_name(&events->all.at[i]), name))
			continue;
		clashes = true;
		equal_before += i < index && strcmp(events->all.at[i].name, event->name) == 0;
	}
	buffer_add(out, clashes ? span_of(event->name) : name);
	if (equal_before > 0)
		buffer_printf(out, "#%zu", equal_before + 1);
}

static bool is_taken(const struct perf_columns *columns, uint32_t column)
{
	for (size_t i = 0; i < columns->all.len; i++)
		if (columns->all.at[i].column == column)
			return true;
	return false;
}

static int add_pair(struct perf_columns *columns, const struct perf_event_attr *attr,
		    struct buffer *name, struct profile *profile, struct event_columns *out,
		    struct diag *diag)
{
	struct span unit = is_clock(attr) ? SPAN("nanoseconds") : SPAN("count");
	bool is_first = columns->all.len == 0;

	if (columns->all.len + 2 > RECORDING_MAX_COLUMNS)
		return diag_set(diag, "more than %d events; record fewer at a time",
				RECORDING_MAX_COLUMNS / 2);
	if (profile_add_column(profile, buffer_span(name), unit, &out->period, diag) < 0)
		return -1;
	/* In a stream, "cycles:u" may have taken the plain name before "cycles" was heard of. */
	if (is_taken(columns, out->period)) {
		buffer_printf(name, "#%zu", columns->by_event.len + 1);
		if (profile_add_column(profile, buffer_span(name), unit, &out->period, diag) < 0)
			return -1;
	}
	buffer_add(name, SPAN("-samples"));
	if (buffer_check(name, diag) < 0 ||
	    (is_first ? profile_add_count_column(profile, &out->count, diag)
		      : profile_add_column(profile, buffer_span(name), SPAN("count"), &out->count,
					   diag)) < 0)
		return -1;
	if (is_first) {
		columns->period_type = *profile_column(profile, out->period);
		if (!attr->freq)
			columns->period = (int64_t)MIN(attr->sample_period, INT64_MAX);
		else if (is_clock(attr) && attr->sample_freq)
			columns->period = (int64_t)(1000000000 / attr->sample_freq);
	}
	struct recording_column period = { .column = out->period, .is_default = is_first };
	struct recording_column count = { .column = out->count };

	return vec_push(&columns->all, count, diag) < 0 ? -1
							: vec_push(&columns->all, period, diag);
}

int perf_columns_update(struct perf_columns *columns, const struct perf_events *events,
			struct profile *profile, struct diag *diag)
{
	struct buffer name = { 0 };
	int status = 0;

	for (size_t i = columns->by_event.len; status == 0 && i < events->all.len; i++) {
		const struct perf_event_attr *attr = &events->all.at[i].attr;
		struct event_columns pair = { NO_ID, NO_ID };

		/* perf adds a dummy event only to hear of mappings and threads. */
		if (!is_software(attr, PERF_COUNT_SW_DUMMY)) {
			name.len = 0;
			write_name(&name, events, i);
			status = add_pair(columns, attr, &name, profile, &pair, diag);
		}
		if (status == 0)
			status = vec_push(&columns->by_event, pair, diag);
	}
	buffer_free(&name);
	return status;
}

void perf_columns_free(struct perf_columns *columns)
{
	vec_free(&columns->by_event);
	vec_free(&columns->all);
}
