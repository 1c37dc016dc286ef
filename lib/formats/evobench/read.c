/* The logs of evobench's probes: one JSON object a line. */
#include "formats/evobench/feed.h"
#include "formats/formats.h"
#include "io/blocks.h"

enum { MAX_CACHED_BYTES = 1 << 20 };

struct reader {
	struct block_job job;
	struct {
		_Alignas(64) struct evo_block block; /* shares no cache line with another thread */
	} workers[BLOCKS_MAX_THREADS];
	struct evo_feed feed;
};

static size_t whole(const struct block_job *job, struct span text)
{
	const char *newline = memrchr(text.ptr, '\n', text.len);

	(void)job;
	return newline ? (size_t)(newline - text.ptr) + 1 : 0;
}

static void forget_texts(struct evo_block *block)
{
	evo_texts_free(&block->texts);
	vec_free(&block->strings);
}

static int scan(struct block_job *job, size_t worker, struct span text, struct diag *diag)
{
	struct evo_block *block = &((struct reader *)job)->workers[worker].block;

	if (block->texts.bytes > MAX_CACHED_BYTES)
		forget_texts(block);
	for (block->lines.len = 0; text.len > 0; block->lines.len++) {
		struct evo_line *out;
		struct span line;
		int rc;

		if (vec_reserve(&block->lines, 1, diag) < 0)
			return -1;
		out = &block->lines.at[block->lines.len];
		rc = evo_parse_layout(&block->texts, &text, out, diag);
		if (rc == 0 && span_next_line(&text, &line))
			rc = evo_parse_json(&block->texts, line, out, diag);
		if (rc < 0)
			return -1;
	}
	return 0;
}

static int feed(struct block_job *job, size_t worker, struct diag *diag)
{
	struct reader *r = (struct reader *)job;

	return evo_feed_block(&r->feed, &r->workers[worker].block, diag);
}

static int read_spans(struct input *in, const struct read_options *options, struct span_sink *sink,
		      struct diag *diag)
{
	struct reader r = {
		.job = { .record = "a line",
			 .threads = options->threads,
			 .salvage = options->skip_bad,
			 .lines_before = &r.feed.line,
			 .whole = whole,
			 .scan = scan,
			 .feed = feed },
		.feed = { .model = sink->model,
			  .nesting = nesting_new(sink, in->name, diag),
			  .bad = { .in = in, .skip = options->skip_bad, .salvages = true } },
	};
	int rc = r.feed.nesting ? blocks_read(in, &r.job, diag) : -1;

	if (rc == 0)
		rc = evo_feed_end(&r.feed, diag);
	for (size_t i = 0; i < BLOCKS_MAX_THREADS; i++) {
		forget_texts(&r.workers[i].block);
		vec_free(&r.workers[i].block.lines);
	}
	evo_feed_free(&r.feed);
	return rc;
}

static bool recognise(struct span head)
{
	struct evo_texts texts = { 0 };
	struct diag diag = { 0 };
	struct evo_line parsed;
	struct span line;
	bool is_message;

	head = span_trim(head);
	if (!span_starts(head, SPAN("{")) || !span_next_line(&head, &line))
		return false;
	/* That spares parsing the start of a large document that is all on one line. */
	if (line.len > 4096)
		return false;
	is_message = evo_parse_json(&texts, line, &parsed, &diag) == 0 && parsed.kind != EVO_BAD;
	evo_texts_free(&texts);
	return is_message;
}

const struct format evobench_format = {
	.name = "evobench",
	.recognise = recognise,
	.read_spans = read_spans,
};
