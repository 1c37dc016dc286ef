/* The text of `perf script`, in blocks of whole samples. */
#include "formats/formats.h"
#include "formats/perf_script/feed.h"
#include "io/blocks.h"

enum { MAX_CACHED_BYTES = 8 << 20 };

struct worker {
	_Alignas(64) struct script_scanner scanner; /* shares no cache line with another thread */
	struct script_meanings meanings;
};

struct reader {
	struct block_job job;
	struct script_layout layout;
	struct worker workers[BLOCKS_MAX_THREADS];
	struct script_feed feed;
};

static size_t whole(const struct block_job *job, struct span text)
{
	return script_whole_samples(&((const struct reader *)job)->layout, text);
}

static void forget_lines(struct worker *w)
{
	script_scanner_free(&w->scanner);
	script_meanings_free(&w->meanings);
}

static int scan(struct block_job *job, size_t worker, struct span block, struct diag *diag)
{
	struct worker *w = &((struct reader *)job)->workers[worker];

	if (w->scanner.cached_bytes > MAX_CACHED_BYTES)
		forget_lines(w);
	return script_scan(&w->scanner, block, diag);
}

static int feed(struct block_job *job, size_t worker, struct diag *diag)
{
	struct reader *r = (struct reader *)job;
	struct worker *w = &r->workers[worker];

	return script_feed_block(&r->feed, &w->scanner, &w->meanings, diag);
}

static int read_blocks(struct reader *r, struct input *in, const struct read_options *options,
		       struct diag *diag)
{
	int rc;

	r->job = (struct block_job){ .record = "a sample",
				     .threads = options->threads,
				     .lines_before = &r->feed.lines_before,
				     .whole = whole,
				     .scan = scan,
				     .feed = feed };
	for (size_t i = 0; i < BLOCKS_MAX_THREADS; i++)
		r->workers[i].scanner = (struct script_scanner){ .layout = &r->layout,
								 .skip_bad = options->skip_bad };
	rc = blocks_read(in, &r->job, diag);
	for (size_t i = 0; i < BLOCKS_MAX_THREADS; i++)
		forget_lines(&r->workers[i]);
	return rc;
}

/* Shows the whole lines that follow the opening comments, which --header -I makes very long. */
static int peek_samples(struct input *in, struct span *head, struct diag *diag)
{
	struct span rest, line;

	for (;;) {
		if (input_peek(in, FORMAT_HEAD_SIZE, head, diag) < 0)
			return -1;
		rest = *head;
		if (!span_next_line(&rest, &line) || !script_is_comment(line))
			break;
		if (input_line(in, &line, diag) < 0)
			return -1;
	}
	if (head->len >= FORMAT_HEAD_SIZE) {
		head->len = FORMAT_HEAD_SIZE;
		span_cut_last(*head, '\n', head, &rest);
	}
	return 0;
}

/* Any line can be a command, so text without other fields needs this check. */
static int refuse_other_format(struct span head, struct diag *diag)
{
	const struct format *other = format_recognise(head, FORMAT_SAMPLES);

	/* These two are told by signs that a command and its id can show too. */
	if (!other || other == &perf_script_format || other == &folded_format ||
	    other == &pprof_format)
		return 0;
	return diag_set(diag, "not the text of perf script; it looks like %s, so leave out --from",
			other->name);
}

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct reader r = { .feed = { .sink = sink,
				      .bad = { .in = in, .skip = options->skip_bad } } };
	struct span head;
	int rc;

	if (peek_samples(in, &head, diag) < 0 ||
	    (options->from && refuse_other_format(head, diag) < 0))
		return -1;
	r.feed.lines_before = in->line;
	r.layout = script_layout_of(head);
	rc = script_events_survey(&r.feed.events, &r.layout, head, diag);
	if (rc == 0)
		rc = read_blocks(&r, in, options, diag);
	if (rc == 0)
		rc = script_feed_end(&r.feed, diag);
	script_feed_free(&r.feed);
	return rc;
}

const struct format perf_script_format = {
	.name = "perf-script",
	.recognise = script_recognise,
	.read_samples = read_samples,
};
