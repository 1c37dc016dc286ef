#include "bench/grouping.h"
#include "bench/report.h"
#include "bench/unit.h"
#include "formats/formats.h"
#include "support/unit.h"

static void describe(const struct report *report, struct buffer *out)
{
	for (size_t t = 0; t < report->table_count; t++) {
		const struct report_table *table = &report->tables[t];

		for (size_t i = 0; i < report->table_field_count; i++)
			buffer_printf(out, "%.*s ", SPAN_SHOWN(table->key[i]));
		buffer_printf(out, "%.*s:", SPAN_SHOWN(table->unit));
		for (size_t r = 0; r < table->row_count; r++) {
			const struct report_cell *cells = table->rows[r].cells;

			buffer_printf(out, " %.*s", SPAN_SHOWN(table->rows[r].label));
			for (size_t c = 0; c < table->column_count; c++)
				buffer_printf(out, "(%zu%s%s)", cells[c].count,
					      cells[c].notes.count ? " " : "",
					      cells[c].notes.count ? cells[c].notes.text[0] : "");
		}
		buffer_add_char(out, ';');
	}
}

/* want lists each table as "KEY UNIT: ROW(SAMPLES)...;". */
static void expect_tables(const char *text, const char *filter, const char *row, const char *want)
{
	struct diag diag = { 0 };
	struct grouping *g =
		grouping_new(&(struct grouping_options){ filter, ".config", row, "/v", "" }, &diag);
	struct report report = { 0 };
	struct buffer got = { 0 };
	struct input in;

	assert_ok(g ? 0 : -1);
	assert_ok(input_open_memory(&in, "test", span_of(text), &diag));
	assert_ok(
		gobench_format.read_records(&in, grouping_start_input(g, SPAN("f"), &diag), &diag));
	assert_ok(grouping_finish(g, &report, &diag));
	describe(&report, &got);
	assert_span(buffer_span(&got), want);
	buffer_free(&got);
	input_close(&in);
	arena_free(&report.arena);
	grouping_free(g);
}

static const char sizes[] = "BenchmarkA/n=1Ki/v=1-4 1 0 ns/op 2 B/op\n"
			    "BenchmarkA/n=1k/v=2-4 1 1 B/op 2 ns/op\n"
			    "BenchmarkB/n=9/v=1-4 1 1 ns/op\n"
			    "BenchmarkA/n=1Ki/v=1-4 1 1 B/op 3 sec/op\n";

TEST(samples_find_their_cells_whatever_the_order_of_units)
{
	expect_tables(sizes, "*", ".fullname",
		      "sec/op: A/n=1Ki-4(2)(0) A/n=1k-4(0)(1) B/n=9-4(1)(0);"
		      "B/op: A/n=1Ki-4(2)(0) A/n=1k-4(0)(1);");
}

TEST(rows_follow_their_order)
{
	expect_tables(sizes, ".unit:sec/op", "/n@num", "sec/op: 9(1)(0) 1k(0)(1) 1Ki(2)(0);");
	expect_tables(sizes, ".unit:sec/op", "/n@(9 1Ki)", "sec/op: 9(1) 1Ki(2);");
	expect_tables(sizes, "/v:1 -.unit:B/op", "/gomaxprocs",
		      "sec/op: 4(3 benchmarks vary in .fullname);");
}

TEST(not_binds_before_and_before_or)
{
	expect_tables(sizes, ".name:B OR -/v:1 AND .unit:/^B/", ".name",
		      "B/op: A(1);sec/op: B(1);");
	expect_tables(sizes, "-(/n:(\"\\x39\" OR 1k) OR .unit:ns/op) *", ".name",
		      "B/op: A(2);sec/op: A(1);");
}

TEST(configuration_splits_tables_and_faulty_lines_are_dropped)
{
	expect_tables("os: b\nBenchmarkA 1 1 x\nos: a\nBenchmarkA 1 1 x\nBenchmarkA 1 1 x 2\nos:\n"
		      "Os: c\nos:c\nBenchmarkA 1 1 x\nos: b\nBenchmarkA 1 1 x",
		      "*", ".name", " x: A(1);a x: A(1);b x: A(2);");
}

TEST(bad_expressions_are_pointed_at)
{
	static const char *const cases[][3] = {
		{ "a:b )", "", "unexpected \")\"\n\ta:b )\n\t    ^" },
		{ "", "", "expected key:value or subexpression" },
		{ "a:\"b", "", "missing end quote" },
		{ "a:\"\\q\"", "", "bad escape sequence" },
		{ "a:/[/]", "", "missing close \"/\"" },
		{ "a:/+/", "", "error parsing regexp" },
		{ ".config:a", "", "only allowed in projections" },
		{ "*", "a,", "expected key" },
		{ "*", "a@()", "nothing to match" },
		{ "*", ".config@(a)", "fixed order not allowed" },
	};
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct grouping_options options = { cases[i][0], "", cases[i][1], "", "" };

		assert_fault(grouping_new(&options, &diag) ? 0 : -1, cases[i][2]);
	}
}

TEST(units_are_tidied_and_have_a_direction)
{
	struct buffer tidied = { 0 };

	assert_true(unit_tidy(SPAN("gc-ns/ns*MB"), &tidied) == 1 / 1e9 * 1e6);
	assert_span(buffer_span(&tidied), "gc-sec/ns*B");
	buffer_free(&tidied);
	assert_int_equal(unit_direction(SPAN("B/s")), BETTER_HIGHER);
	assert_int_equal(unit_direction(SPAN("B/msec")), BETTER_HIGHER);
	assert_int_equal(unit_direction(SPAN("p99-sec")), BETTER_LOWER);
	assert_int_equal(unit_direction(SPAN("allocs/op")), BETTER_LOWER);
	assert_int_equal(unit_direction(SPAN("score")), BETTER_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_find_their_cells_whatever_the_order_of_units),
		cmocka_unit_test(rows_follow_their_order),
		cmocka_unit_test(not_binds_before_and_before_or),
		cmocka_unit_test(configuration_splits_tables_and_faulty_lines_are_dropped),
		cmocka_unit_test(bad_expressions_are_pointed_at),
		cmocka_unit_test(units_are_tidied_and_have_a_direction),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
