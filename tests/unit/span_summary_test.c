#include "spans/summary.h"

#include "spans/nesting.h"
#include "support/unit.h"

enum { SPANS = 120, THREADS = 3, NAMES = 3, VALUES = 3 };

/* Span 0 stands for no span. */
struct made_span {
	unsigned parent, thread, name;
	unsigned value; /* its own or inherited; 0 for none */
	int64_t weight, start, length, exclusive;
};

struct scene {
	struct summary summary;
	struct made_span spans[SPANS + 1];
	unsigned count, open[THREADS];
	struct track *tracks[THREADS];
	int64_t now;
	bool uses_arguments, uses_weights;
};

static uint32_t string(struct scene *s, char letter)
{
	struct diag diag = { 0 };
	uint32_t id = 0;

	assert_ok(
		span_model_add_string(&s->summary.model, (struct span){ &letter, 1 }, &id, &diag));
	return id;
}

static void begin(struct scene *s, unsigned thread, uint64_t *seed)
{
	unsigned parent = s->open[thread], value = random_below(seed, 2 * VALUES);
	bool has_value = value > 0 && value <= VALUES;
	struct made_span *span = &s->spans[++s->count];
	struct span_pair pair = { string(s, 'k'), string(s, (char)('0' + value)) };
	struct diag diag = { 0 };

	*span = (struct made_span){ .parent = parent,
				    .thread = thread,
				    .name = random_below(seed, NAMES),
				    .value = has_value ? value : s->spans[parent].value,
				    .weight = 1 + random_below(seed, s->uses_weights ? 3 : 1),
				    .start = s->now };
	s->open[thread] = s->count;
	assert_ok(track_begin(s->tracks[thread],
			      &(struct span_start){ string(s, (char)('a' + span->name)),
						    (uint64_t)span->weight, &pair,
						    has_value && s->uses_arguments },
			      &(struct reading){ { s->now }, 1 }, &diag));
	if (has_value && !s->uses_arguments)
		assert_ok(track_key_value(s->tracks[thread], pair, &diag));
}

static void end(struct scene *s, unsigned thread)
{
	struct made_span *span = &s->spans[s->open[thread]];
	struct diag diag = { 0 };

	span->length = s->now - span->start;
	span->exclusive += span->length;
	s->spans[span->parent].exclusive -= span->length;
	s->open[thread] = span->parent;
	assert_ok(track_end(s->tracks[thread], &(struct reading){ { s->now }, 1 }, &diag));
}

static void play(struct scene *s, uint64_t *seed)
{
	struct diag diag = { 0 };
	struct nesting *nesting = nesting_new(&s->summary.sink, "scene", &diag);
	unsigned threads = THREADS;

	for (unsigned i = 0; i < THREADS; i++)
		s->tracks[i] = nesting_add_track(nesting, (struct span_thread){ 0 }, &diag);
	while (s->count < SPANS || s->open[0] + s->open[1] + s->open[2] > 0) {
		unsigned thread = random_below(seed, threads);

		s->now += random_below(seed, 50);
		if (s->count < SPANS && random_below(seed, 2))
			begin(s, thread, seed);
		else if (s->open[thread] != 0)
			end(s, thread);
		/* One thread ends early, so that the others reuse its memory. */
		if (threads == THREADS && s->count > SPANS / 2) {
			for (threads--; s->open[threads] != 0;)
				end(s, threads);
			assert_ok(track_finish(s->tracks[threads], &diag));
		}
	}
	assert_ok(nesting_finish(nesting, 0, &diag));
	nesting_free(nesting);
}

static void add_expected_label(const struct scene *s, unsigned id, enum facet_kind kind,
			       struct buffer *out)
{
	char path[SPANS];
	size_t start = SPANS;

	for (unsigned at = id; at != 0; at = kind == FACET_PATH ? s->spans[at].parent : 0)
		path[--start] = (char)('a' + s->spans[at].name);
	if (kind == FACET_THREAD)
		buffer_printf(out, "thread%02u", s->spans[id].thread);
	else if (kind != FACET_KEY)
		buffer_add(out, (struct span){ path + start, SPANS - start });
	else if (s->spans[id].value != 0)
		buffer_add_u64(out, s->spans[id].value);
}

static bool belongs(const struct scene *s, unsigned id, size_t row)
{
	struct buffer want = { 0 }, got = { 0 };
	bool same = true;

	for (size_t i = 0; same && i < s->summary.options.facet_count; i++) {
		add_expected_label(s, id, s->summary.options.facets[i].kind, &want);
		summary_add_label(&s->summary, row, i, SPAN(""), &got);
		same = span_equal(buffer_span(&want), buffer_span(&got));
	}
	buffer_free(&want);
	buffer_free(&got);
	return same;
}

/* Returns how many spans belong to it. */
static unsigned check_row(const struct scene *s, size_t row, bool has_totals)
{
	const struct summary_sums *got = summary_sums_of(&s->summary, row, MEASURE_REAL);
	int64_t count = 0, sum = 0, total = 0, exclusive = 0;
	bool member[SPANS + 1] = { 0 }, covered[SPANS + 1] = { 0 };
	unsigned members = 0;

	for (unsigned id = 1; id <= SPANS; id++) {
		const struct made_span *span = &s->spans[id];

		covered[id] = member[span->parent] || covered[span->parent];
		member[id] = belongs(s, id, row);
		if (!member[id])
			continue;
		members++;
		count += span->weight;
		sum += span->weight * span->length;
		total += covered[id] ? 0 : span->weight * span->length;
		exclusive += span->exclusive;
	}
	assert_int_equal(s->summary.rows.at[row].count, count);
	assert_int_equal(s->summary.rows.at[row].is_weighted, count != members);
	assert_int_equal(got->sum, sum);
	assert_true(!has_totals || got->total == total);
	assert_true(got->exclusive == exclusive || (s->uses_weights && got->exclusive_is_estimate));
	assert_true(got->exclusive >= 0);
	return members;
}

static int64_t reported_whole;
static int (*end_summary)(struct span_sink *, const struct span_input *, struct diag *);

static int note_whole(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	reported_whole = input->whole[MEASURE_REAL];
	return end_summary(sink, input, diag);
}

static void check_scene(unsigned facets, uint64_t *seed)
{
	struct summary_options options = { .measures = 1 };
	struct scene s = { .uses_weights = random_below(seed, 2) };
	struct diag diag = { 0 };
	int64_t exclusive = 0;
	unsigned members = 0;

	/* Key-values are frames of a path, which the expected labels leave out. */
	s.uses_arguments = random_below(seed, 2) || (facets >> FACET_PATH & 1);
	for (unsigned kind = 0; kind <= FACET_KEY; kind++)
		if (facets >> kind & 1)
			options.facets[options.facet_count++] =
				(struct facet){ (enum facet_kind)kind, SPAN("k"), SPAN("") };
	assert_ok(summary_init(&s.summary, &options, &diag));
	end_summary = s.summary.sink.end_input;
	s.summary.sink.end_input = note_whole;
	play(&s, seed);
	for (size_t row = 0; row < s.summary.rows.len; row++) {
		members += check_row(&s, row, facets & (1 << FACET_NAME | 1 << FACET_PATH));
		exclusive += summary_sums_of(&s.summary, row, MEASURE_REAL)->exclusive;
	}
	assert_int_equal(members, SPANS);
	assert_int_equal(exclusive, reported_whole);
	assert_int_equal(s.summary.whole[MEASURE_REAL], reported_whole);
	summary_free(&s.summary);
}

TEST(every_grouping_agrees_with_brute_force)
{
	uint64_t seed = 1;

	for (int round = 0; round < 12; round++)
		for (unsigned facets = 1; facets < 2 << FACET_KEY; facets++)
			if (!(facets >> FACET_INPUT & 1))
				check_scene(facets, &seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_grouping_agrees_with_brute_force),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
