#include "formats/formats.h"

#include "formats/folded.h"
#include "spans/samples.h"

/* The first that recognises the content reads it, so stricter formats come first. */
static const struct format *const formats[] = {
	/* Stacks and timed scopes */
	&graph_format,
	&perf_data_format,
	&evobench_format,
	&trace_format,
	&macos_sample_format,
	&perf_script_format,
	&spinel_format,
	&bpftrace_format,
	&gdb_format,
	&dtrace_format,
	&folded_format,
	&folded_plain_format,
	&pprof_format,
	/* Benchmark results */
	&hyperfine_format,
	&google_benchmark_format,
	&benchmarkdotnet_format,
	&size_format,
	&perf_stat_format,
	&columns_format,
};

static bool holds(const struct format *format, enum format_content content)
{
	if (format->read_spans)
		return content != FORMAT_RECORDS;
	return (format->read_samples ? FORMAT_SAMPLES : FORMAT_RECORDS) == content;
}

const struct format *format_recognise(struct span head, enum format_content content)
{
	head.len = MIN(head.len, FORMAT_HEAD_SIZE);
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (holds(formats[i], content) && formats[i]->recognise(head))
			return formats[i];
	return NULL;
}

static const char *list_names(struct buffer *names, enum format_content content)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (holds(formats[i], content))
			buffer_printf(names, "%s%s", names->len > 0 ? ", " : "", formats[i]->name);
	return buffer_text(names);
}

static const struct format *find(const char *name, enum format_content content, struct diag *diag)
{
	struct buffer names = { 0 };

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (holds(formats[i], content) && strcmp(formats[i]->name, name) == 0)
			return formats[i];
	diag_set(diag, "unknown format '%s'; the formats are %s", name,
		 list_names(&names, content));
	buffer_free(&names);
	return NULL;
}

const struct format *format_named(const char *name, struct diag *diag)
{
	return find(name, FORMAT_SAMPLES, diag);
}

const struct format *format_of_spans_named(const char *name, struct diag *diag)
{
	return find(name, FORMAT_SPANS, diag);
}

static const struct format *recognise(struct input *in, enum format_content content,
				      bool allow_empty, struct diag *diag)
{
	struct buffer names = { 0 };
	const struct format *format;
	struct span head;

	if (input_peek(in, FORMAT_HEAD_SIZE, &head, diag) < 0)
		return NULL;
	if (head.len == 0 && allow_empty) {
		diag_warn(diag, "%s: the input is empty", in->name);
		return &folded_format;
	}
	if (head.len == 0) {
		diag_offset(diag, in->name, 0, "the input is empty");
		return NULL;
	}
	format = format_recognise(head, content);
	if (format)
		return format;
	if (span_contains(span_trim(head), SPAN("\r")) && !memchr(head.ptr, '\n', head.len) &&
	    !memchr(head.ptr, '\0', head.len)) {
		diag_line(diag, in->name, 1,
			  "the lines end in CR alone; save them with LF or CRLF");
		return NULL;
	}
	diag_offset(diag, in->name, 0, "damaged, or in none of the known formats (%s); try --from",
		    list_names(&names, content));
	buffer_free(&names);
	return NULL;
}

static int read_spans_as_samples(const struct format *format, struct input *in,
				 const struct read_options *options, struct sink *sink,
				 struct diag *diag)
{
	struct span_sampler sampler;
	int rc = span_sampler_init(&sampler, sink, diag);

	if (rc == 0)
		rc = format->read_spans(in, options, &sampler.sink, diag);
	span_sampler_free(&sampler);
	return rc;
}

int format_read_input(struct input *in, const struct read_options *options, struct sink *sink,
		      struct diag *diag)
{
	const struct format *format =
		options->from ? options->from
			      : recognise(in, FORMAT_SAMPLES, options->allow_empty, diag);

	if (!format)
		return -1;
	if ((format->read_spans ? read_spans_as_samples(format, in, options, sink, diag)
				: format->read_samples(in, options, sink, diag)) < 0)
		return diag_locate(diag, DIAG_FILE, in->name, 0);
	return input_check_mapping(in, diag);
}

int format_read_spans(struct input *in, const struct read_options *options, struct span_sink *sink,
		      struct diag *diag)
{
	const struct format *format =
		options->from ? options->from : recognise(in, FORMAT_SPANS, false, diag);

	if (!format)
		return -1;
	if (format->read_spans(in, options, sink, diag) < 0)
		return diag_locate(diag, DIAG_FILE, in->name, 0);
	return 0;
}

int format_read_files(char *const *paths, size_t count, const struct read_options *options,
		      struct sink *sink, struct diag *diag)
{
	for (size_t i = 0; i < MAX(count, 1); i++) {
		struct input in;
		int rc;

		if (input_open(&in, count > 0 ? paths[i] : "-", diag) < 0)
			return -1;
		rc = format_read_input(&in, options, sink, diag);
		input_close(&in);
		if (rc < 0)
			return -1;
	}
	return 0;
}
