/* The nesting of timed scopes against brute force, and the two parsers of evobench lines. */
#include <stdio.h>

#include "formats/evobench/line.h"
#include "formats/formats.h"
#include "io/blocks.h"
#include "support/unit.h"

enum { NAMES = 5, THREADS = 3, MAX_DEPTH = 8 };

struct totals {
	uint64_t spans, calls, recursive, key_values;
	int64_t weighted[MEASURES], exclusive;
};

struct collector {
	struct span_sink sink;
	struct span_model model;
	VEC(struct totals) by_name;
	int64_t sum[MEASURES], path_sum[MEASURES];
	struct span_input input;
};

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct collector *c = (struct collector *)sink;
	struct totals *t;

	if (vec_resize(&c->by_name, strtab_count(&c->model.strings), diag) < 0)
		return -1;
	t = &c->by_name.at[span->name];
	t->spans++;
	t->calls += span->weight;
	t->recursive += span->is_recursive;
	t->key_values += span->key_value_count;
	t->exclusive += span->exclusive[MEASURE_REAL];
	for (int m = 0; m < MEASURES; m++) {
		t->weighted[m] += span->inclusive[m] * (int64_t)span->weight;
		c->sum[m] += span->exclusive[m];
	}
	return 0;
}

static int add_total(struct span_sink *sink, const struct path_total *total, struct diag *diag)
{
	struct collector *c = (struct collector *)sink;
	size_t pairs = 0;

	for (uint32_t node = total->node; node != 0; node = c->model.nodes.at[node].parent)
		pairs += c->model.nodes.at[node].is_key_value;
	if (pairs != total->key_value_count)
		return diag_set(diag, "the key-values are not those of the path");
	for (int m = 0; m < MEASURES; m++) {
		if (total->exclusive[m] < 0)
			return diag_set(diag, "a negative total");
		c->sum[m] += total->moved[m];
		c->path_sum[m] += total->exclusive[m];
	}
	return 0;
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	(void)diag;
	((struct collector *)sink)->input = *input;
	return 0;
}

/* Closes the input. */
static void collect(struct collector *c, struct input *in)
{
	struct diag diag = { 0 };

	*c = (struct collector){ .sink = { .model = &c->model,
					   .add_span = add_span,
					   .add_total = add_total,
					   .end_input = end_input } };
	assert_ok(span_model_init(&c->model, &diag));
	assert_ok(format_read_spans(in, &(struct read_options){ .threads = 3 }, &c->sink, &diag));
	input_close(in);
	assert_memory_equal(c->sum, c->input.whole, sizeof c->sum);
	assert_memory_equal(c->path_sum, c->input.whole, sizeof c->sum);
}

static const struct totals *totals_of(const struct collector *c, struct span name)
{
	uint32_t id = strtab_find(&c->model.strings, name);

	assert_in_range(id, 0, c->by_name.len - 1);
	return &c->by_name.at[id];
}

static void collector_free(struct collector *c)
{
	span_model_free(&c->model);
	vec_free(&c->by_name);
}

struct made_thread {
	unsigned depth;
	struct {
		unsigned name, weight, key_values;
		int64_t start;
	} open[MAX_DEPTH + 1]; /* from 1 */
	int64_t now;
};

struct made_log {
	struct buffer text;
	uint64_t seed;
	struct made_thread threads[THREADS];
	struct totals totals[NAMES];
	unsigned thread_count;
};

static void add_timed(struct made_log *log, const char *kind, unsigned tid, unsigned name,
		      unsigned n)
{
	int64_t now = log->threads[tid].now;

	buffer_printf(
		&log->text,
		"{\"%s\":%s{\"pn\":\"s%u\",\"pid\":1,\"tid\":%u,\"n\":%u,\"r\":{\"sec\":%" PRId64
		",\"nsec\":%" PRId64
		"},\"u\":{\"sec\":0,\"usec\":0},\"s\":{\"sec\":0,\"usec\":0}}}\n",
		kind, random_below(&log->seed, 20) ? "" : " ", name, tid, n, now / 1000000000,
		now % 1000000000);
}

static void end_scope(struct made_log *log, unsigned tid)
{
	struct made_thread *t = &log->threads[tid];
	unsigned depth = t->depth--, name = t->open[depth].name;
	struct totals *totals = &log->totals[name];
	bool is_recursive = false;

	for (unsigned i = 1; i <= depth; i++) {
		is_recursive |= i < depth && t->open[i].name == name;
		totals->key_values += t->open[i].key_values;
	}
	totals->spans++;
	totals->calls += t->open[depth].weight;
	totals->recursive += is_recursive;
	totals->weighted[MEASURE_REAL] += (t->now - t->open[depth].start) * t->open[depth].weight;
	add_timed(log, "TE", tid, name, 0);
}

static void step(struct made_log *log, unsigned tid)
{
	struct made_thread *t = &log->threads[tid];
	unsigned choice = random_below(&log->seed, 10);
	int64_t passed = random_below(&log->seed, 1U << random_below(&log->seed, 30));

	t->now += passed;
	if (t->depth > 0)
		log->totals[t->open[t->depth].name].exclusive += passed;
	if (choice < 4 && t->depth < MAX_DEPTH) {
		unsigned depth = ++t->depth;

		t->open[depth].name = random_below(&log->seed, NAMES);
		t->open[depth].weight = choice == 0 ? 1 + random_below(&log->seed, 50) : 1;
		t->open[depth].key_values = 0;
		t->open[depth].start = t->now;
		add_timed(log, "TS", tid, t->open[depth].name, t->open[depth].weight);
	} else if (t->depth == 0) {
		add_timed(log, "TThreadEnd", tid, 0, 0);
		add_timed(log, "TThreadStart", tid, 0, 1);
		log->thread_count++;
	} else if (choice == 4) {
		t->open[t->depth].key_values++;
		buffer_printf(&log->text, "{\"KeyValue\":{\"tid\":%u,\"k\":\"k\",\"v\":\"%u\"}}\n",
			      tid, random_below(&log->seed, 3));
	} else {
		end_scope(log, tid);
	}
}

static void make_log(struct made_log *log, unsigned steps)
{
	*log = (struct made_log){ .seed = steps, .thread_count = THREADS };
	buffer_add(&log->text, SPAN("{\"Start\":{\"evobench_log_version\":1}}\n"));
	for (unsigned tid = 0; tid < THREADS; tid++)
		add_timed(log, "TThreadStart", tid, 0, 1);
	for (unsigned i = 0; i < steps; i++)
		step(log, random_below(&log->seed, THREADS));
	for (unsigned tid = 0; tid < THREADS; tid++)
		while (log->threads[tid].depth > 0)
			end_scope(log, tid);
	add_timed(log, "TEnd", 0, 0, 1);
}

/* The larger logs take several blocks. */
TEST(random_logs_agree_with_brute_force)
{
	for (unsigned steps = 200; steps < 40000; steps = steps * 3 / 2) {
		struct diag diag = { 0 };
		struct collector c;
		struct made_log log;
		struct input in;

		make_log(&log, steps);
		assert_ok(input_open_memory(&in, "in", buffer_span(&log.text), &diag));
		collect(&c, &in);
		for (unsigned i = 0; i < NAMES; i++)
			assert_memory_equal(
				totals_of(&c, (struct span){ (char[]){ 's', (char)('0' + i) }, 2 }),
				&log.totals[i], sizeof log.totals[i]);
		assert_int_equal(c.input.thread_count, log.thread_count);
		assert_int_equal(c.input.measures, ALL_MEASURES & ~(1 << MEASURE_SWITCHES));
		collector_free(&c);
		buffer_free(&log.text);
	}
}

/* Returns whether the quick parser took the line. */
static bool parsers_agree(struct buffer *line)
{
	struct span text = buffer_span(line), rest;
	struct evo_texts texts = { 0 };
	struct evo_line quick, general;
	struct diag diag = { 0 };
	int taken;

	buffer_add_char(line, '\n');
	buffer_add_repeated(line, '\0', BLOCK_PADDING);
	text.ptr = line->at;
	rest = (struct span){ text.ptr, text.len + 1 };
	assert_ok(taken = evo_parse_layout(&texts, &rest, &quick, &diag));
	assert_ok(evo_parse_json(&texts, text, &general, &diag));
	if (taken) {
		assert_int_equal(rest.len, 0);
		assert_int_equal(quick.kind, general.kind);
		assert_int_equal(quick.name, general.name);
		assert_int_equal(quick.value, general.value);
		assert_int_equal(quick.pid, general.pid);
		assert_int_equal(quick.tid, general.tid);
		assert_int_equal(quick.number, general.number);
		assert_int_equal(quick.at.measures, general.at.measures);
		assert_memory_equal(quick.at.values, general.at.values, sizeof quick.at.values);
	}
	evo_texts_free(&texts);
	return taken;
}

TEST(the_quick_parser_agrees_with_jansson)
{
	static const char *const lines[] = {
		("{\"TS\":{\"pn\":\"a|b\",\"pid\":13653,\"tid\":429496729,\"n\":12345678901234567,\"r\":{"
		 "\"sec\":1798896111,\"nsec\":81153490},\"u\":{\"sec\":3,\"usec\":99999},\"s\":{\"sec\":0,"
		 "\"usec\":7},\"maxrss\":3160,\"minflt\":2,\"majflt\":0,\"inblock\":0,\"oublock\":0,"
		 "\"nvcsw\":10,\"nivcsw\":4}}"),
		("{\"TThreadEnd\":{\"pn\":\"-\",\"pid\":1,\"tid\":2,\"n\":0,\"r\":{\"sec\":1,\"nsec\":2},"
		 "\"u\":{\"sec\":3,\"usec\":4},\"s\":{\"sec\":5,\"usec\":6}}}"),
		("{\"KeyValue\":{\"tid\":9,\"k\":\"a \\\"long\\\" name of a key\\\\\",\"v\":\"\\u00c3\\u00b6\"}}"),
	};
	static const char bytes[] = "0019\"\\ \t\r{},:.-eETu\xc3\xb6\xff\x7f";
	struct buffer line = { 0 };
	unsigned taken = 0;
	uint64_t seed = 1;

	for (unsigned i = 0; i < 30000; i++) {
		struct span whole = span_of(lines[i % COUNT_OF(lines)]);
		size_t at = random_below(&seed, (uint32_t)whole.len);

		line.len = 0;
		buffer_add(&line, span_head(whole, at));
		buffer_add_repeated(&line, bytes[random_below(&seed, sizeof bytes)],
				    random_below(&seed, 3));
		buffer_add(&line, span_from(whole, at + random_below(&seed, 2)));
		taken += parsers_agree(&line);
	}
	assert_in_range(taken, 5000, 15000);
	buffer_free(&line);
}

static void check_corpus_log(const char *corpus, const char *name, const char *suffix)
{
	static const int64_t units[] = { 1, 1000, 1000, 1 };
	struct diag diag = { 0 };
	struct span row, field;
	struct collector c;
	struct input in;
	char path[4096];

	snprintf(path, sizeof path, "%s/evobench/%s.%s", corpus, name, suffix);
	assert_ok(input_open(&in, path, &diag));
	collect(&c, &in);
	snprintf(path, sizeof path, "%s/evobench/%s.totals.tsv", corpus, name);
	assert_ok(input_open(&in, path, &diag));
	assert_ok(input_line(&in, &row, &diag));
	while (input_line(&in, &row, &diag) > 0 && span_next(&row, '\t', &field)) {
		const struct totals *t = totals_of(&c, field);
		int64_t want[2 + MEASURES] = { 0 };

		for (size_t i = 0; i < COUNT_OF(want); i++)
			assert_true(span_next(&row, '\t', &field) && span_to_i64(field, &want[i]));
		assert_int_equal(t->spans, want[0]);
		assert_int_equal(t->calls, want[1]);
		for (int m = 0; m < MEASURES; m++)
			assert_int_equal(t->weighted[m], want[2 + m] * units[m]);
		c.input.span_count -= t->spans;
	}
	assert_int_equal(c.input.span_count, 0);
	input_close(&in);
	collector_free(&c);
}

TEST(the_totals_of_real_logs)
{
	const char *corpus = getenv("CORPUS");

	if (!corpus || !*corpus)
		skip();
	check_corpus_log(corpus, "threads", "log");
	check_corpus_log(corpus, "sum_of_fibs", "log.zst");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_logs_agree_with_brute_force),
		cmocka_unit_test(the_quick_parser_agrees_with_jansson),
		cmocka_unit_test(the_totals_of_real_logs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
