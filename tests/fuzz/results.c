/* Any bytes as benchmark results, which are then compared with themselves. */
#include "bench/grouping.h"
#include "bench/report.h"
#include "formats/formats.h"
#include "fuzz.h"

static const struct format *chosen_format(void)
{
	static const struct format *const formats[] = {
		&gobench_format,	 &hyperfine_format, &google_benchmark_format,
		&benchmarkdotnet_format, &size_format,	    &perf_stat_format,
		&columns_format,
	};

	for (size_t i = 0; fuzz_format() && i < COUNT_OF(formats); i++)
		if (strcmp(formats[i]->name, fuzz_format()) == 0)
			return formats[i];
	require(!fuzz_format());
	return NULL;
}

static int read_as(struct grouping *grouping, const char *label, struct span content)
{
	struct diag diag = { 0 };
	struct record_sink *sink = grouping_start_input(grouping, span_of(label), &diag);
	struct input in;

	require(sink);
	if (input_open_memory(&in, label, content, &diag) < 0)
		return -1;
	int rc = format_read_records(&in, chosen_format(), sink, &diag);

	require(rc == 0 || diag.located);
	input_close(&in);
	return rc;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct grouping_options options = { "*", ".config", ".fullname", ".file", "" };
	const struct analysis_options analysis = { 0.05, 0.95, CORRECTION_HOLM, true };
	struct report report = { 0 };
	struct diag diag = { 0 };
	struct grouping *grouping = grouping_new(&options, &diag);

	require(grouping);
	format_recognise(fuzz_span(data, size), FORMAT_RECORDS);
	if (read_as(grouping, "old", fuzz_span(data, size)) == 0 &&
	    read_as(grouping, "new", fuzz_span(data, size)) == 0 &&
	    grouping_finish(grouping, &report, &diag) == 0)
		require_ok(report_analyse(&report, &analysis, &diag));
	arena_free(&report.arena);
	grouping_free(grouping);
	return 0;
}
