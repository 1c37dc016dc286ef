#include "io/blocks.h"

#include "base/buffer.h"
#include "base/threads.h"
#include "base/util.h"

enum { BLOCK_SIZE = 512 << 10 }; /* still in the core's cache when it is scanned */

struct reader {
	struct block_job *job;

	pthread_mutex_t reading; /* guards this group */
	struct input *in;
	struct buffer carried; /* the start of the next block */
	uint64_t blocks_read;
	bool at_end;
	struct diag damage; /* what ended a salvaged input */

	struct turns feeding; /* the rest is for the thread whose turn it is */
	bool failed;
	struct diag *diag;
};

struct worker {
	struct reader *reader;
	size_t number;
	struct buffer block;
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
			return diag_set(diag, "%s is longer than the limit of %zu MiB",
					r->job->record, INPUT_MAX_LINE >> 20);
		if (!(to = buffer_extend(block, want)))
			return diag_no_memory(diag);
		if (input_read(r->in, to, want, &got, r->job->salvage ? &r->damage : diag) < 0 &&
		    !r->job->salvage)
			return -1;
		block->len -= want - got;
		if (got < want) {
			r->at_end = true;
			buffer_add_char(block, '\n');
			return buffer_check(block, diag);
		}
		whole = r->job->whole(r->job, buffer_span(block));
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

	turns_await(&r->feeding, turn);
	failed = r->failed;

	if (!failed && rc < 0) {
		diag_add_place(&w->diag, DIAG_LINE, r->in->name, *r->job->lines_before + 1);
		w->diag.on_warning = r->diag->on_warning;
		*r->diag = w->diag;
	}
	failed = failed || rc < 0 || r->job->feed(r->job, w->number, r->diag) < 0;

	r->failed = failed;
	turns_pass(&r->feeding);
	return !failed;
}

static int scan(struct worker *w)
{
	struct block_job *job = w->reader->job;
	size_t len = w->block.len;

	buffer_add_repeated(&w->block, '\0', BLOCK_PADDING);
	if (buffer_check(&w->block, &w->diag) < 0)
		return -1;
	return job->scan(job, w->number, span_head(buffer_span(&w->block), len), &w->diag);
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

	if (rc == 0)
		rc = scan(w);
	return feed_in_turn(w, turn, rc) && !is_last;
}

static void *work(void *worker)
{
	while (take_block(worker))
		;
	return NULL;
}

int blocks_read(struct input *in, struct block_job *job, struct diag *diag)
{
	struct reader r = { .job = job,
			    .reading = PTHREAD_MUTEX_INITIALIZER,
			    .feeding = TURNS_INITIALIZER,
			    .in = in,
			    .diag = diag };
	struct worker workers[BLOCKS_MAX_THREADS];
	size_t allowed = job->threads > 0 ? job->threads : usable_cpus();
	size_t wanted = MIN(allowed, BLOCKS_MAX_THREADS);
	struct helpers helpers = { 0 };

	for (size_t i = 0; i < BLOCKS_MAX_THREADS; i++)
		workers[i] = (struct worker){ .reader = &r, .number = i };
	/* A small input is done before any thread starts. */
	if (take_block(&workers[0])) {
		for (size_t i = 1; i < wanted; i++)
			helpers_start(&helpers, work, &workers[i]);
		work(&workers[0]);
	}
	helpers_join(&helpers);
	for (size_t i = 0; i < wanted; i++)
		buffer_free(&workers[i].block);
	buffer_free(&r.carried);
	if (r.damage.text[0] != '\0')
		diag_warn(diag, "%s; nothing after that was read", r.damage.text);
	return r.failed ? -1 : 0;
}
