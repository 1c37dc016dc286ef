/* What BenchmarkDotNet's JSON exporters write. */
#include <math.h>

#include "formats/results/json.h"

/* DisplayInfo is "Type.Method: Job(settings) [parameters]". */
static struct span job_of(const json_t *benchmark)
{
	struct span info = member_text(benchmark, "DisplayInfo"), unused;
	const char *colon = memmem(info.ptr, info.len, ": ", 2), *parameters;

	if (!colon)
		return SPAN("");
	info = span_from(info, colon + 2 - info.ptr);
	parameters = memmem(info.ptr, info.len, " [", 2);
	if (parameters)
		info.len = parameters - info.ptr;
	/* An unnamed job has a random id, so only its settings pair up between runs. */
	if (span_starts(info, SPAN("Job-")) && span_cut(info, '(', &unused, &info))
		info.len -= span_ends(info, SPAN(")"));
	return info;
}

static int set_name(struct result_feed *feed, const json_t *benchmark, bool with_job)
{
	struct span space = member_text(benchmark, "Namespace");
	struct span parameters = member_text(benchmark, "Parameters"), parameter;
	struct span method = member_text(benchmark, "Method");

	if (method.len == 0)
		return diag_set(feed->diag, "a benchmark has no \"Method\"");
	feed->name.len = 0;
	buffer_printf(&feed->name, "%s%s%s.%s", space.ptr, space.len > 0 ? "." : "",
		      member_text(benchmark, "Type").ptr, method.ptr);
	while (span_next(&parameters, '&', &parameter)) {
		buffer_add_char(&feed->name, '/');
		buffer_add(&feed->name, parameter);
	}
	if (with_job) {
		buffer_add(&feed->name, SPAN("/job="));
		buffer_add(&feed->name, job_of(benchmark));
	}
	return 0;
}

/* Results are the timed iterations, less the overhead and the outliers. */
static bool is_result(const json_t *measurement)
{
	return span_equal(member_text(measurement, "IterationMode"), SPAN("Workload")) &&
	       span_equal(member_text(measurement, "IterationStage"), SPAN("Result"));
}

static int read_times(struct result_feed *feed, const json_t *benchmark)
{
	const json_t *measurements = json_object_get(benchmark, "Measurements"), *measurement;
	size_t i, count = 0;

	if (!json_is_array(measurements))
		return diag_set(feed->diag,
				"'%s' has no \"Measurements\"; export with JsonExporter.Full",
				buffer_text(&feed->name));
	json_array_foreach(measurements, i, measurement) {
		double operations = member_number(measurement, "Operations");
		double time = member_number(measurement, "Nanoseconds");

		if (!is_result(measurement))
			continue;
		if (!(operations >= 1) || isnan(time))
			return diag_set(
				feed->diag,
				"measurement %zu of '%s' lacks \"Operations\" or \"Nanoseconds\"",
				i + 1, buffer_text(&feed->name));
		if (feed_add(feed, time / operations / 1e9, SPAN("sec/op")) < 0)
			return -1;
		count++;
	}
	return count > 0;
}

static int read_benchmark(struct result_feed *feed, const json_t *benchmark)
{
	/* It is measured once, in a run of its own, so it cannot be tested as a sample. */
	const struct span unit = SPAN("allocated-B/op");
	double allocated =
		member_number(json_object_get(benchmark, "Memory"), "BytesAllocatedPerOperation");
	int timed = read_times(feed, benchmark);

	if (timed == 0) {
		diag_warn(feed->diag, "%s: '%s' has no results, and is left out", feed->file,
			  buffer_text(&feed->name));
		feed->sink->skipped++;
	}
	if (timed <= 0 || isnan(allocated))
		return MIN(timed, 0);
	if (record_describe_size(feed->sink, unit, feed->diag) < 0)
		return -1;
	return feed_add(feed, allocated, unit);
}

static int read_benchmarks(struct result_feed *feed, json_t *benchmarks)
{
	struct span first_job = job_of(json_array_get(benchmarks, 0));
	bool several_jobs = false;
	const json_t *benchmark;
	size_t i;

	json_array_foreach(benchmarks, i, benchmark)
		several_jobs |= !span_equal(job_of(benchmark), first_job);
	json_array_foreach(benchmarks, i, benchmark)
		if (set_name(feed, benchmark, several_jobs) < 0 ||
		    read_benchmark(feed, benchmark) < 0)
			return -1;
	return 0;
}

static int read_content(struct result_feed *feed, struct span content)
{
	return documents_read(feed, content, "Benchmarks", read_benchmarks);
}

static bool recognise(struct span head)
{
	return document_has_key(head, SPAN("\"HostEnvironmentInfo\"")) ||
	       document_has_key(head, SPAN("\"Benchmarks\""));
}

const struct format benchmarkdotnet_format = {
	.name = "benchmarkdotnet",
	.recognise = recognise,
	.read_results = read_content,
};
