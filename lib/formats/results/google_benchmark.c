/* What Google Benchmark writes with --benchmark_format=json or --benchmark_out. */
#include <math.h>

#include "base/strtab.h"
#include "formats/results/json.h"

static struct span run_name(const json_t *run)
{
	return member_text(run, json_object_get(run, "run_name") ? "run_name" : "name");
}

static bool is_aggregate(const json_t *run)
{
	return span_equal(member_text(run, "run_type"), SPAN("aggregate"));
}

/* "Sort/n:10" becomes "Sort/n=10", which the key /n finds. */
static void set_name(struct buffer *out, struct span name)
{
	struct span part, key, value;

	out->len = 0;
	for (bool first = true; span_next(&name, '/', &part); first = false) {
		if (!first)
			buffer_add_char(out, '/');
		if (!first && span_cut(part, ':', &key, &value) && !span_starts(value, SPAN(":"))) {
			buffer_add(out, key);
			buffer_add_char(out, '=');
			part = value;
		}
		buffer_add(out, part);
	}
}

/* NULL for a member that measures nothing. Any that is not listed is a user's counter. */
static const char *unit_of(const char *key)
{
	static const char *const units[][2] = {
		{ "real_time", "sec/op" },
		{ "cpu_time", "cpu-sec/op" },
		{ "bytes_per_second", "B/s" },
		{ "items_per_second", "items/s" },
		{ "allocs_per_iter", "allocs/op" },
		{ "family_index", NULL },
		{ "per_family_instance_index", NULL },
		{ "repetitions", NULL },
		{ "repetition_index", NULL },
		{ "threads", NULL },
		{ "iterations", NULL },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcmp(key, units[i][0]) == 0)
			return units[i][1];
	return key;
}

static int read_run(struct result_feed *feed, json_t *run)
{
	double per_second = units_per_second(member_text(run, "time_unit"));
	const char *key;
	json_t *member;

	if (json_is_true(json_object_get(run, "error_occurred"))) {
		diag_warn(feed->diag, "%s: '%s' failed, and is left out: %s", feed->file,
			  buffer_text(&feed->name), member_text(run, "error_message").ptr);
		feed->sink->skipped++;
		return 0;
	}
	if (json_is_true(json_object_get(run, "skipped"))) {
		diag_warn(feed->diag, "%s: '%s' was skipped: %s", feed->file,
			  buffer_text(&feed->name), member_text(run, "skip_message").ptr);
		return 0;
	}
	if (per_second == 0 || isnan(member_number(run, "real_time")))
		return diag_set(feed->diag, "'%s' lacks a \"real_time\" or a known \"time_unit\"",
				buffer_text(&feed->name));
	json_object_foreach(run, key, member) {
		const char *unit = unit_of(key);
		bool time = strcmp(key, "real_time") == 0 || strcmp(key, "cpu_time") == 0;

		if (unit && json_is_null(member)) {
			diag_warn(feed->diag, "%s: %s of '%s' is not finite, and is left out",
				  feed->file, key, buffer_text(&feed->name));
			feed->sink->skipped++;
		}
		if (unit && json_is_number(member) &&
		    feed_add(feed, json_number_value(member) / (time ? per_second : 1),
			     span_of(unit)) < 0)
			return -1;
	}
	return 0;
}

/* Aggregates only repeat the runs, unless the runs were not reported. */
static int read_entry(struct result_feed *feed, json_t *run, struct strtab *seen)
{
	uint32_t id;
	int is_new;

	if (is_aggregate(run) && !span_equal(member_text(run, "aggregate_name"), SPAN("median")))
		return 0;
	is_new = strtab_add(seen, run_name(run), &id, feed->diag);
	if (is_new < 0 || (is_aggregate(run) && !is_new))
		return is_new;
	set_name(&feed->name, run_name(run));
	if (is_aggregate(run))
		diag_warn(feed->diag,
			  "%s: '%s' has only aggregates, so its median is one sample; "
			  "run it without --benchmark_report_aggregates_only",
			  feed->file, buffer_text(&feed->name));
	return read_run(feed, run);
}

static int read_benchmarks(struct result_feed *feed, json_t *benchmarks)
{
	struct strtab seen = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < json_array_size(benchmarks); i++) {
		json_t *run = json_array_get(benchmarks, i);

		rc = run_name(run).len > 0
			     ? read_entry(feed, run, &seen)
			     : diag_set(feed->diag, "benchmark %zu has no \"name\"", i + 1);
	}
	strtab_free(&seen);
	return rc;
}

static int read_content(struct result_feed *feed, struct span content)
{
	return documents_read(feed, content, "benchmarks", read_benchmarks);
}

static bool recognise(struct span head)
{
	return document_has_key(head, SPAN("\"num_cpus\"")) ||
	       (document_has_key(head, SPAN("\"benchmarks\"")) &&
		span_contains(head, SPAN("\"real_time\"")));
}

const struct format google_benchmark_format = {
	.name = "google-benchmark",
	.recognise = recognise,
	.read_results = read_content,
};
