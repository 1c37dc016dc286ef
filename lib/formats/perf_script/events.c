#include "formats/perf_script/events.h"

/* As much of the event's attributes as its name tells, and as naming its columns needs. */
static struct perf_event_attr attributes_of(const struct script_header *h)
{
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",     "page-faults",
		"context-switches", "cpu-migrations", "minor-faults",
		"major-faults",	    "faults",	      "cs",
		"migrations",
	};
	struct perf_event_attr attr = { .type = PERF_TYPE_RAW };
	struct span name = h->event, rest;

	span_cut(name, '/', &name, &rest);
	span_cut(name, ':', &name, &rest);
	for (size_t i = 0; i < COUNT_OF(software); i++)
		if (span_equal(name, span_of(software[i]))) {
			/* Without periods, a clock's samples weigh 1 and not nanoseconds. */
			bool is_clock =
				span_ends(name, SPAN("-clock")) && (h->fields & SCRIPT_PERIOD);

			attr.type = PERF_TYPE_SOFTWARE;
			attr.config =
				is_clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
		}
	return attr;
}

static bool adds_modifiers(struct span longer, struct span name)
{
	return longer.len > name.len && span_starts(longer, name) && longer.ptr[name.len] == ':';
}

/*
 * perf pads the events of one recording to one width. So "cycles" and "cycles:u" at two widths come
 * from two recordings, whose events merge whatever their modifiers.
 */
static bool is_same(struct span name, size_t width, const struct script_header *h)
{
	return span_equal(name, h->event) ||
	       (width != h->event_width &&
		(adds_modifiers(name, h->event) || adds_modifiers(h->event, name)));
}

static int find_event(struct script_events *e, const struct script_header *h, size_t *index,
		      struct diag *diag)
{
	for (*index = 0; *index < e->known.all.len; ++*index)
		if (is_same(span_of(e->known.all.at[*index].name), e->widths.at[*index], h))
			return 0;
	struct perf_event event = { .attr = attributes_of(h),
				    .name = arena_copy(&e->known.names, h->event, diag) };

	if (!event.name || vec_push(&e->widths, h->event_width, diag) < 0)
		return -1;
	return vec_push(&e->known.all, event, diag);
}

int script_events_survey(struct script_events *e, const struct script_layout *layout,
			 struct span head, struct diag *diag)
{
	struct script_header header;
	struct span line;
	size_t index;

	while (span_next_line(&head, &line))
		if (!span_starts(line, SPAN("\t")) &&
		    script_classify(layout, line, &header) == SCRIPT_LINE_HEADER &&
		    find_event(e, &header, &index, diag) < 0)
			return -1;
	return 0;
}

int script_events_columns(struct script_events *e, const struct script_header *header,
			  struct profile *profile, struct event_columns *out, struct diag *diag)
{
	size_t index;

	if (find_event(e, header, &index, diag) < 0 ||
	    perf_columns_update(&e->columns, &e->known, profile, diag) < 0)
		return -1;
	*out = e->columns.by_event.at[index];
	return 0;
}

void script_events_free(struct script_events *e)
{
	vec_free(&e->known.all);
	arena_free(&e->known.names);
	vec_free(&e->widths);
	perf_columns_free(&e->columns);
}
