/* Any bytes as benchstat's -filter, -table, -row, -col and -ignore, one a line. */
#include "bench/grouping.h"
#include "bench/report.h"
#include "formats/formats.h"
#include "fuzz.h"

static void group(struct grouping *grouping)
{
	const struct span results = SPAN("goos: linux\npkg: a\n"
					 "BenchmarkSort/size=1k/kind=x-8 1 5 ns/op 3 B/op\n"
					 "BenchmarkSort/size=20/kind=y-8 1 7 ns/op 2 MB/s\n"
					 "pkg: b\nBenchmarkFind/3 1 9 ns/op\n");
	struct report report = { 0 };
	struct diag diag = { 0 };
	struct record_sink *sink = grouping_start_input(grouping, SPAN("in"), &diag);
	struct input in;

	require(sink);
	require_ok(input_open_memory(&in, "in", results, &diag));
	if (format_read_records(&in, &gobench_format, sink, &diag) == 0)
		require_ok(grouping_finish(grouping, &report, &diag));
	input_close(&in);
	arena_free(&report.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *texts[] = { "*", ".config", ".fullname", ".file", "" };
	char *copies[COUNT_OF(texts)] = { 0 };
	struct span rest = fuzz_span(data, size), line;
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(texts) && span_next_line(&rest, &line); i++)
		require((texts[i] = copies[i] = strndup(line.ptr, line.len)) != NULL);
	const struct grouping_options options = { texts[0], texts[1], texts[2], texts[3],
						  texts[4] };
	struct grouping *grouping = grouping_new(&options, &diag);

	if (grouping)
		group(grouping);
	else
		require(diag.text[0] != '\0');
	grouping_free(grouping);
	for (size_t i = 0; i < COUNT_OF(copies); i++)
		free(copies[i]);
	return 0;
}
