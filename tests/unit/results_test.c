/* The readers of other tools' benchmark results. */
#include "formats/formats.h"
#include "support/unit.h"

/* Writes each measurement down as "name value unit;". */
struct transcript {
	struct record_sink sink;
	struct buffer text;
};

static int set_config(struct record_sink *sink, struct span key, struct span value,
		      struct diag *diag)
{
	(void)sink, (void)key, (void)value, (void)diag;
	return 0;
}

static int describe_unit(struct record_sink *sink, struct span unit, struct span key,
			 struct span value, struct diag *diag)
{
	(void)unit;
	return set_config(sink, key, value, diag);
}

static int add_record(struct record_sink *sink, const struct bench_record *record,
		      struct diag *diag)
{
	struct buffer *text = &((struct transcript *)sink)->text;

	for (size_t i = 0; i < record->count; i++)
		buffer_printf(text, "%.*s %g %.*s;", SPAN_SHOWN(record->name),
			      record->measurements[i].value,
			      SPAN_SHOWN(record->measurements[i].unit));
	return buffer_check(text, diag);
}

static int read_text(struct span text, struct transcript *t, struct diag *diag)
{
	struct input in;
	int rc;

	*t = (struct transcript){ .sink = { .set_config = set_config,
					    .describe_unit = describe_unit,
					    .add_record = add_record } };
	if (input_open_memory(&in, "in", text, diag) < 0)
		return -1;
	rc = format_read_records(&in, NULL, &t->sink, diag);
	input_close(&in);
	return rc;
}

static const struct {
	const char *input, *records;
	uint64_t skipped;
} cases[] = {
	{ "{\"results\":[{\"command\":\"a12 1\",\"times\":[1,2,3],\"exit_codes\":[0,1,null],"
	  "\"parameters\":{\"n\":\"1\"}}]}\n{\"results\":[{\"command\":\"b\",\"times\":[4]}]}",
	  "a12 {n}/n=1 1 sec/op;b 4 sec/op;", 2 },
	{ "{\"benchmarks\":[{\"name\":\"A/n:1\",\"real_time\":2,\"time_unit\":\"ms\",\"NaN\":3},"
	  "{\"run_name\":\"A/n:1\",\"run_type\":\"aggregate\",\"aggregate_name\":\"median\","
	  "\"x\":-NaN},{\"name\":\"B\",\"error_occurred\":true},"
	  "{\"run_name\":\"C\",\"run_type\":\"aggregate\",\"aggregate_name\":\"median\","
	  "\"real_time\":5,\"time_unit\":\"s\"}]}",
	  "A/n=1 0.002 sec/op;A/n=1 3 NaN;C 5 sec/op;", 1 },
	{ "{\"Benchmarks\":[{\"DisplayInfo\":\"T.M: Job-ABCDEF(Runtime=8) [N=1]\",\"Type\":\"T\","
	  "\"Method\":\"M\",\"Parameters\":\"N=1&K=2\","
	  "\"Memory\":{\"BytesAllocatedPerOperation\":8},\"Measurements\":["
	  "{\"IterationMode\":\"Workload\",\"IterationStage\":\"Actual\"},"
	  "{\"IterationMode\":\"Workload\",\"IterationStage\":\"Result\",\"Operations\":4,"
	  "\"Nanoseconds\":8e9}]},{\"Method\":\"Failed\",\"Measurements\":[]}]}",
	  "T.M/N=1/K=2/job=Runtime=8 2 sec/op;T.M/N=1/K=2/job=Runtime=8 8 allocated-B/op;", 1 },
	{ "# started\n\n5.00,msec,task-clock,3.75%,99,100.00,,\n<not supported>,,cycles,0,100.00,,\n"
	  "7,,cpu/a=1,b=2/,99,50.00,,\n,,,,,0.5,stalled\n9,,cut",
	  "perf-stat 0.005 task-clock-sec/op;perf-stat 7 cpu/a=1,b=2//op;", 1 },
	{ "<not counted>  cycles 0 100.00  \n3  faults 9 100.00 1.0 K/sec\n",
	  "perf-stat 3 faults/op;", 0 },
	{ "  0.1;CPU1;2,50;msec;task-clock;9;100,00;;\n",
	  "perf-stat/on=CPU1 0.0025 task-clock-sec/op;", 0 },
	{ "text data bss dec hex filename\n0x10 010 1 25 19 old/a b\n1 1 1 3 3 (TOTALS)\n1 1",
	  "a b 16 text-bytes;a b 8 data-bytes;a b 1 bss-bytes;a b 25 total-bytes;", 1 },
	{ "a.o   (ex l.a):\nsection size addr\n.text 1 0\n.text.f 2 0\nTotal 3\n",
	  "a.o 3 .text-bytes;a.o 3 sections-bytes;", 0 },
	{ "1.5\n\n2e1\noops\n", "column1 1.5 value;column1 20 value;", 1 },
	{ "old (ms),new_s\n1,5\n,6\n", "old 0.001 sec/op;new 5 sec/op;new 6 sec/op;", 0 },
	{ "wall time\n1,5\n2\n", "wall time 1.5 value;wall time 2 value;", 0 },
	{ "Title;;\na;b;\n1,5;1.234,5;\n", "a 1.5 value;b 1234.5 value;", 0 },
	{ "name,ms\n\"x, y\",\"1,000.0\"\n", "x, y 1 sec/op;", 0 },
	{ "a,b\r1,2\rTotal,2\r", "a 1 value;b 2 value;", 0 },
	{ "1 2\n 3\t 4\n", "column1 1 value;column2 2 value;column1 3 value;column2 4 value;", 0 },
	{ "1\n2\n3\nBenchmarkA 1 2 B/op\n", "A 2 B/op;", 0 },
};

TEST(reads_each_format)
{
	struct diag diag = { 0 };
	struct transcript t;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_ok(read_text(span_of(cases[i].input), &t, &diag));
		assert_span(buffer_span(&t.text), cases[i].records);
		assert_int_equal(t.sink.skipped, cases[i].skipped);
		buffer_free(&t.text);
	}
}

TEST(names_the_fault)
{
	static const char *const faults[][2] = {
		{ "{\"results\":[\n{\"command\":\"a\",", "in:2: the JSON is cut short" },
		{ "{\"results\":[{\"command\":\"a\",\"times\":[\"1\"]}]}", "is not a number" },
		{ "{\"benchmarks\":[{\"name\":\"a\",\"real_time\":1}]}", "time_unit" },
		{ "{\"Benchmarks\":[{\"Method\":\"a\"}]}", "JsonExporter.Full" },
		{ "9,81,msec,task-clock,980,100,00,0,350,CPUs utilized\n",
		  "in:1: commas are both" },
		{ "a :\nsection size addr\n.text 1 0\n", "in:3: cut short" },
		{ "1,5\n2,25\n", "in:1: '1,5' may be one number" },
		{ "a;b\n1,234;2\n", "in:2: '1,234' may have a decimal comma" },
		{ "a,b\n1,5,2,5\n", "2 titles for 4 columns" },
		{ "a,b\n1,2 ms\n", "in:2: move the unit" },
		{ "a,a\n1,2\n", "two columns are named" },
	};
	struct transcript t;

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		struct diag diag = { 0 };

		assert_fault(read_text(span_of(faults[i][0]), &t, &diag), faults[i][1]);
		buffer_free(&t.text);
	}
}

TEST(a_late_result_keeps_a_log_in_go_format)
{
	struct buffer log = { 0 };
	struct diag diag = { 0 };
	struct transcript t;

	while (log.len < 5 * FORMAT_HEAD_SIZE)
		buffer_add(&log, SPAN("12345\n"));
	buffer_add(&log, SPAN("BenchmarkA 1 2 B/op\n"));
	assert_ok(read_text(buffer_span(&log), &t, &diag));
	assert_span(buffer_span(&t.text), "A 2 B/op;");
	buffer_free(&t.text);
	buffer_free(&log);
}

TEST(damage_is_survived_or_located)
{
	static const char noise[] = "\"\\,;. \n0{}[]:-";
	uint64_t seed = 1;
	struct transcript t;

	for (size_t i = 0; i < 300 * COUNT_OF(cases); i++) {
		struct span whole = span_of(cases[i % COUNT_OF(cases)].input);
		uint32_t len = (uint32_t)whole.len;
		struct diag diag = { 0 };
		char *copy;

		len -= i % 2 ? random_below(&seed, len) : 0;
		copy = malloc(len);
		if (!copy)
			abort();
		memcpy(copy, whole.ptr, len);
		copy[random_below(&seed, len)] = noise[random_below(&seed, sizeof noise)];
		if (read_text((struct span){ copy, len }, &t, &diag) < 0)
			assert_true(span_starts(span_of(diag.text), SPAN("in:")));
		buffer_free(&t.text);
		free(copy);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_each_format),
		cmocka_unit_test(names_the_fault),
		cmocka_unit_test(a_late_result_keeps_a_log_in_go_format),
		cmocka_unit_test(damage_is_survived_or_located),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
