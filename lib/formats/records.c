/* Reads benchmark results in whichever format they are. */
#include "formats/results/feed.h"

/* A name, an iteration count, and at least two more fields. */
static bool has_go_result(struct span text)
{
	struct span line, word;
	int64_t iterations;

	while (span_next_line(&text, &line))
		if (span_starts(line, SPAN("Benchmark")) && next_word(&line, &word) &&
		    next_word(&line, &word) && span_to_i64(word, &iterations) &&
		    next_word(&line, &word) && next_word(&line, &word))
			return true;
	return false;
}

/* A benchmark may print anything into its log, so one result of Go's, however late, decides. */
static const struct format *recognise(struct input *in, struct diag *diag)
{
	const struct format *other = NULL;
	struct span head;

	for (size_t want = FORMAT_HEAD_SIZE; want <= RESULTS_MAX_SIZE; want *= 2) {
		if (input_peek(in, want, &head, diag) < 0)
			return NULL;
		if (!memchr(head.ptr, '\n', head.len) && span_contains(head, SPAN("\rBenchmark"))) {
			diag_set(diag, "the lines end in CR alone; save them with LF or CRLF");
			return NULL;
		}
		if (has_go_result(head))
			return &gobench_format;
		if (!other && !(other = format_recognise(head, FORMAT_RECORDS)))
			return &gobench_format;
		if (head.len < want)
			break;
	}
	return other;
}

int format_read_records(struct input *in, const struct format *from, struct record_sink *sink,
			struct diag *diag)
{
	if (!from)
		from = recognise(in, diag);
	if (!from || (from->read_records ? from->read_records(in, sink, diag)
					 : feed_run(in, sink, from->read_results, diag)) < 0)
		return diag_locate(diag, DIAG_FILE, in->name, 0);
	return 0;
}
