/* Any bytes as benchmark results, which are compared with a changed copy and shown in each way. */
#include <jansson.h>

#include "bench/gate.h"
#include "bench/grouping.h"
#include "benchstat/render.h"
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

/* Some values then move, and some names come and go. */
static int read_changed(struct grouping *grouping, struct span content)
{
	char *copy = fuzz_copy(content);

	for (size_t i = 0; i < content.len; i++)
		if (copy[i] == '3')
			copy[i] = '7';
	int rc = read_as(grouping, "new", (struct span){ copy, content.len });

	free(copy);
	return rc;
}

static void check_json(struct span text)
{
	json_error_t error;
	json_t *root = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, &error);

	/* Jansson alone minds that. */
	require(root || json_error_code(&error) == json_error_null_byte_in_key);
	json_decref(root);
}

static void render(const struct report *report, const struct render_options *options)
{
	static renderer *const renderers[] = { render_text, render_csv, render_markdown,
					       render_json, render_svg };

	for (size_t i = 0; i < COUNT_OF(renderers); i++) {
		struct buffer out = { 0 }, warnings = { 0 };
		struct diag diag = { 0 };

		require(renderers[i](report, options, &out, &warnings, &diag) == 0 ||
			strstr(diag.text, "no changes to plot"));
		for (size_t at = 0; options->ascii && at < out.len; at++)
			require((unsigned char)out.at[at] < 0x80);
		if (renderers[i] == render_json)
			check_json(buffer_span(&out));
		buffer_free(&out);
		buffer_free(&warnings);
	}
}

static void judge(const struct report *report, bool strict)
{
	struct gate gate = { .alpha = 0.05, .correction = CORRECTION_HOLM, .strict = strict };
	struct buffer findings = { 0 };
	struct diag diag = { 0 };

	if (report->table_count == 0 || report->tables[0].better == BETTER_UNKNOWN)
		return;
	require_ok(gate_add_rule(&gate, report->tables[0].unit, 2, &diag));
	require_ok(gate_judge(&gate, report, &findings, &diag));
	buffer_free(&findings);
	gate_free(&gate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct grouping_options options = { "*", ".config", ".fullname", ".file", "" };
	const struct analysis_options analysis = { 0.05, 0.95, CORRECTION_HOLM, true };
	const struct render_options view = { .order = (enum row_order)(size % 3),
					     .changed_only = size & 1,
					     .intervals = size & 2,
					     .ascii = size & 4 };
	struct report report = { 0 };
	struct diag diag = { 0 };
	struct grouping *grouping = grouping_new(&options, &diag);

	require(grouping);
	format_recognise(fuzz_span(data, size), FORMAT_RECORDS);
	if (read_as(grouping, "old", fuzz_span(data, size)) == 0 &&
	    read_changed(grouping, fuzz_span(data, size)) == 0 &&
	    grouping_finish(grouping, &report, &diag) == 0) {
		require_ok(report_analyse(&report, &analysis, &diag));
		render(&report, &view);
		judge(&report, size & 8);
	}
	arena_free(&report.arena);
	grouping_free(grouping);
	return 0;
}
