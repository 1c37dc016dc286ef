/*
 * The text of `perf script`. Each thread reads a block of whole samples, scans it while the others
 * read or feed, and feeds the sink when its turn comes. So the sink sees the input's order.
 */
#include "base/threads.h"
#include "formats/formats.h"
#include "formats/perf_script/feed.h"

enum {
	BLOCK_SIZE = 512 << 10, /* still in the core's cache when it is scanned */
	MAX_THREADS = 4,	/* more would only wait to read or to feed */
	MAX_CACHED_BYTES =
		1 << 20, /* to parse a line again is cheaper than to fetch it from afar */
};

struct reader {
	struct script_layout layout;

	pthread_mutex_t reading; /* guards this group */
	struct input *in;
	struct buffer carried; /* the start of the next block */
	uint64_t blocks_read;
	bool at_end;

	pthread_mutex_t turning; /* guards the next two fields */
	uint64_t blocks_fed;
	bool failed;
	pthread_cond_t turned;

	/* For the thread whose turn it is. */
	struct script_feed feed;
	struct diag *diag;
};

struct worker {
	struct reader *reader;
	struct buffer block;
	struct script_scanner scanner;
	struct script_meanings meanings;
	struct diag diag; /* a fault waits here for its turn */
};

static int read_block(struct reader *r, struct buffer *block, struct diag *diag)
{
	size_t whole = 0;

	block->len = 0;
	buffer_add(block, buffer_span(&r->carried));
	while (whole == 0) {
		size_t want = MAX(block->len, BLOCK_SIZE), got;
		char *to;

		if (block->len >= INPUT_MAX_LINE)
			return diag_set(diag, "a sample is longer than the limit of %zu MiB",
					INPUT_MAX_LINE >> 20);
		if (!(to = buffer_extend(block, want)))
			return diag_no_memory(diag);
		if (input_read(r->in, to, want, &got, diag) < 0)
			return -1;
		block->len -= want - got;
		if (got < want) {
			r->at_end = true;
			buffer_add_char(block, '\n');
			return buffer_check(block, diag);
		}
		whole = script_whole_samples(&r->layout, buffer_span(block));
	}
	r->carried.len = 0;
	buffer_add(&r->carried, span_from(buffer_span(block), whole));
	block->len = whole;
	return buffer_check(&r->carried, diag);
}

/* rc is the result of reading and scanning the block. Returns whether all is well so far. */
static bool feed_in_turn(struct worker *w, uint64_t turn, int rc)
{
	struct reader *r = w->reader;
	bool failed;

	pthread_mutex_lock(&r->turning);
	while (r->blocks_fed != turn)
		pthread_cond_wait(&r->turned, &r->turning);
	failed = r->failed;
	pthread_mutex_unlock(&r->turning);

	if (!failed && rc < 0) {
		diag_add_place(&w->diag, DIAG_LINE, r->in->name, r->feed.lines_before + 1);
		w->diag.on_warning = r->diag->on_warning;
		*r->diag = w->diag;
	}
	failed = failed || rc < 0 ||
		 script_feed_block(&r->feed, &w->scanner, &w->meanings, r->diag) < 0;

	pthread_mutex_lock(&r->turning);
	r->failed = failed;
	r->blocks_fed++;
	pthread_cond_broadcast(&r->turned);
	pthread_mutex_unlock(&r->turning);
	return !failed;
}

static void forget_lines(struct worker *w)
{
	script_scanner_free(&w->scanner);
	script_meanings_free(&w->meanings);
}

/* Returns whether there may be more to do. */
static bool take_block(struct worker *w)
{
	struct reader *r = w->reader;
	uint64_t turn;
	bool is_last;
	int rc;

	pthread_mutex_lock(&r->reading);
	if (r->at_end) {
		pthread_mutex_unlock(&r->reading);
		return false;
	}
	turn = r->blocks_read++;
	rc = read_block(r, &w->block, &w->diag);
	is_last = r->at_end = r->at_end || rc < 0;
	pthread_mutex_unlock(&r->reading);

	if (w->scanner.cached_bytes > MAX_CACHED_BYTES)
		forget_lines(w);
	if (rc == 0)
		rc = script_scan(&w->scanner, buffer_span(&w->block), &w->diag);
	return feed_in_turn(w, turn, rc) && !is_last;
}

static void *work(void *worker)
{
	while (take_block(worker))
		;
	return NULL;
}

static int read_blocks(struct reader *r, const struct read_options *options)
{
	struct worker workers[MAX_THREADS];
	size_t allowed = options->threads > 0 ? options->threads : usable_cpus();
	size_t wanted = MIN(allowed, MAX_THREADS);
	struct helpers helpers = { 0 };

	for (size_t i = 0; i < MAX_THREADS; i++)
		workers[i] = (struct worker){ .reader = r,
					      .scanner = { .layout = &r->layout,
							   .skip_bad = options->skip_bad } };
	/* A small input is done before any thread starts. */
	if (take_block(&workers[0])) {
		for (size_t i = 1; i < wanted; i++)
			helpers_start(&helpers, work, &workers[i]);
		work(&workers[0]);
	}
	helpers_join(&helpers);
	for (size_t i = 0; i < wanted; i++) {
		forget_lines(&workers[i]);
		buffer_free(&workers[i].block);
	}
	return r->failed ? -1 : 0;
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
	struct reader r = { .reading = PTHREAD_MUTEX_INITIALIZER,
			    .turning = PTHREAD_MUTEX_INITIALIZER,
			    .turned = PTHREAD_COND_INITIALIZER,
			    .in = in,
			    .feed = { .sink = sink,
				      .bad = { .in = in, .skip = options->skip_bad } },
			    .diag = diag };
	struct span head;
	int rc;

	if (peek_samples(in, &head, diag) < 0 ||
	    (options->from && refuse_other_format(head, diag) < 0))
		return -1;
	input_widen_pipe(in);
	r.feed.lines_before = in->line;
	r.layout = script_layout_of(head);
	rc = script_events_survey(&r.feed.events, &r.layout, head, diag);
	if (rc == 0)
		rc = read_blocks(&r, options);
	if (rc == 0)
		rc = script_feed_end(&r.feed, diag);
	script_feed_free(&r.feed);
	buffer_free(&r.carried);
	return rc;
}

const struct format perf_script_format = {
	.name = "perf-script",
	.recognise = script_recognise,
	.read_samples = read_samples,
};
