#include "base/sort.h"
#include "formats/trace/timeline.h"

/* Writers round a start and a length each by itself, so an end may be this far off. */
enum { ROUNDING_NS = 1000 };

struct sweep {
	struct timeline *timeline;
	struct nesting *nesting;
	const struct lane *lane;
	struct track *track;
	u32_vec open; /* places in the lane; each span lies within the one before */
	uint64_t now;
};

static int outer_first(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->event, b->event);
}

/* LLVM writes a scope when it ends, so of two with the same times the later holds the other. */
static int outer_first_in_llvm(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(b->event, a->event);
}

static int sort_spans(const struct timeline *t, slice_vec *spans, struct diag *diag)
{
	for (size_t i = 0; i < spans->len; i++)
		if (spans->at[i].is_cut_off)
			spans->at[i].end = t->last_time;
	if (vec_sort_by_key(spans, diag) < 0)
		return -1;
	for (size_t first = 0, next = 0; first < spans->len; first = next) {
		while (next < spans->len && spans->at[next].start == spans->at[first].start)
			next++;
		if (next - first > 1)
			qsort(spans->at + first, next - first, sizeof *spans->at,
			      t->is_from_llvm ? outer_first_in_llvm : outer_first);
	}
	return 0;
}

static struct reading reading_at(uint64_t time)
{
	return (struct reading){ .values[MEASURE_REAL] = (int64_t)(time - TIMELINE_ZERO),
				 .measures = 1 << MEASURE_REAL };
}

static int begin_on(struct track *track, const struct timeline *t, const struct slice *span,
		    struct diag *diag)
{
	const struct span_start start = {
		.name = span->name,
		.weight = 1,
		.arguments =
			span->argument_count > 0 ? t->arguments.at + span->first_argument : NULL,
		.argument_count = span->argument_count,
	};
	const struct reading at = reading_at(span->start);

	if (track_begin(track, &start, &at, diag) < 0)
		return diag_locate(diag, DIAG_LINE, t->bad.in->name, span->line);
	return 0;
}

static int end_on(struct track *track, const struct slice *span, struct diag *diag)
{
	const struct reading at = reading_at(span->end);

	if (!span->is_cut_off)
		return track_end(track, &at, diag);
	return track_advance(track, &at, diag) < 0 ? -1 : track_end(track, NULL, diag);
}

static struct slice *innermost(const struct sweep *s)
{
	return &s->lane->spans.at[vec_last(&s->open)];
}

static int end_innermost(struct sweep *s, struct diag *diag)
{
	const struct slice *span = innermost(s);

	s->open.len--;
	s->now = span->end;
	return end_on(s->track, span, diag);
}

static int set_apart(struct sweep *s, const struct slice *span, struct diag *diag)
{
	struct track *track = nesting_add_track(s->nesting, s->lane->thread, diag);

	if (!track || begin_on(track, s->timeline, span, diag) < 0 || end_on(track, span, diag) < 0)
		return -1;
	return track_finish(track, diag);
}

/* Whether `outer`, which began first, is over when `span` begins. It may be made so. */
static bool comes_before(const struct sweep *s, struct slice *outer, const struct slice *span)
{
	if (s->lane->is_nested)
		return s->open.len > span->depth;
	if (outer->end <= span->start)
		return true;
	if (span->end <= outer->end)
		return false;
	/* The parser looks one token ahead, so a declaration ends within the next header. */
	if (span->is_include && !outer->is_include) {
		outer->end = span->start;
		return true;
	}
	return outer->end - span->start <= ROUNDING_NS &&
	       span->end - outer->end > outer->end - span->start;
}

static int place(struct sweep *s, uint32_t at, struct diag *diag)
{
	struct slice *span = &s->lane->spans.at[at];

	for (;;) {
		span->start = MAX(span->start, s->now);
		span->end = MAX(span->end, span->start);
		if (s->open.len == 0 || !comes_before(s, innermost(s), span))
			break;
		if (end_innermost(s, diag) < 0)
			return -1;
	}
	if (s->open.len > 0 && span->end > innermost(s)->end) {
		bool crosses = span->end - innermost(s)->end > ROUNDING_NS && !span->is_cut_off;

		/* An operation may outlive the one that started it. */
		if (crosses && s->lane->thread.is_async)
			return set_apart(s, span, diag);
		if (crosses && !s->timeline->is_from_llvm &&
		    timeline_fault(s->timeline, span, "ends after the scope around it", diag) < 0)
			return -1;
		span->end = innermost(s)->end;
	}
	s->now = span->start;
	if (vec_push(&s->open, at, diag) < 0)
		return -1;
	return begin_on(s->track, s->timeline, span, diag);
}

static int sweep_lane(struct sweep *s, struct lane *lane, struct diag *diag)
{
	if (lane->thread.name == 0)
		lane->thread.name = s->timeline->lanes.at[lane->process].thread.name;
	if (!lane->is_nested && sort_spans(s->timeline, &lane->spans, diag) < 0)
		return -1;
	s->lane = lane;
	s->now = 0;
	s->track = nesting_add_track(s->nesting, lane->thread, diag);
	if (!s->track)
		return -1;
	for (uint32_t i = 0; i < lane->spans.len; i++)
		if (place(s, i, diag) < 0)
			return -1;
	while (s->open.len > 0)
		if (end_innermost(s, diag) < 0)
			return -1;
	vec_free(&lane->spans);
	return track_finish(s->track, diag);
}

int timeline_nest(struct timeline *t, struct nesting *n, struct diag *diag)
{
	struct sweep s = { .timeline = t, .nesting = n };
	int rc = 0;

	for (size_t i = 0; i < t->lanes.len && rc == 0; i++)
		if (t->lanes.at[i].spans.len > 0)
			rc = sweep_lane(&s, &t->lanes.at[i], diag);
	vec_free(&s.open);
	return rc;
}
