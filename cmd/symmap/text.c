/* Any text, as it arrives. Threads take turns to read a piece, and write in the same order. */
#include "base/threads.h"
#include "filters.h"
#include "io/output.h"

/* Helpers start with the first large piece, so a short input or a slow pipe costs no thread. */
enum { LARGE_PIECE = 32 << 10 };
/* Early pieces are small, so that all threads have work; later ones take fewer turns. */
enum { PIECE_SHARE = 16 };

struct stream {
	struct input *in;
	const struct rename_options *options;
	pthread_mutex_t reading; /* guards in and the next three */
	uint64_t pieces_read;
	struct helpers helpers;
	size_t helpers_wanted;
	struct turns writing; /* the rest changes only in a turn */
	_Atomic bool failed;
	struct diag *diag;
};

static size_t piece_length(struct span lines, uint64_t offset)
{
	size_t enough = (size_t)MIN(MAX(offset / PIECE_SHARE, LARGE_PIECE), lines.len);
	const char *end = memchr(lines.ptr + enough, '\n', lines.len - enough);

	return end ? (size_t)(end + 1 - lines.ptr) : lines.len;
}

/* Whole lines of those at hand, waiting only if there is none. Empty at the end of the input. */
static int read_piece(struct input *in, struct buffer *piece, struct diag *diag)
{
	struct span text = SPAN(""), before, partial = SPAN("");
	size_t seen;

	do {
		seen = text.len;
		if (seen > INPUT_MAX_LINE)
			return diag_offset(diag, in->name, in->offset,
					   "the line is longer than the limit of %zu MiB",
					   INPUT_MAX_LINE >> 20);
		if (input_peek(in, seen + 1, &text, diag) < 0)
			return -1;
	} while (text.len > seen &&
		 !span_cut_last(span_from(text, seen), '\n', &before, &partial) &&
		 !span_cut_last(span_from(text, seen), '\r', &before, &partial));
	text.len = piece_length(span_head(text, text.len - partial.len), in->offset);
	buffer_add(piece, text);
	input_consume(in, text.len);
	return buffer_check(piece, diag);
}

static void write_in_turn(struct stream *s, uint64_t turn, struct buffer *out, int rc,
			  struct diag *diag)
{
	turns_await(&s->writing, turn);
	if (!s->failed && (rc < 0 || output_flush(out, diag) < 0)) {
		memcpy(s->diag->text, diag->text, sizeof diag->text);
		s->failed = true;
	}
	turns_pass(&s->writing);
}

static void *work(void *stream)
{
	struct stream *s = stream;
	struct renamer renamer = { .options = *s->options };
	struct diag diag = { .on_warning = s->diag->on_warning };
	struct buffer piece = { 0 }, out = { 0 };
	uint64_t turn;
	int rc;

	do {
		piece.len = 0;
		pthread_mutex_lock(&s->reading);
		rc = s->failed ? 0 : read_piece(s->in, &piece, &diag);
		turn = s->pieces_read++;
		for (; piece.len >= LARGE_PIECE && s->helpers_wanted > 0; s->helpers_wanted--)
			helpers_start(&s->helpers, work, s);
		pthread_mutex_unlock(&s->reading);
		if (rc == 0)
			rc = rename_text(&renamer, buffer_span(&piece), &out, &diag);
		write_in_turn(s, turn, &out, rc, &diag);
	} while (piece.len > 0 && !s->failed);
	renamer_free(&renamer);
	buffer_free(&piece);
	buffer_free(&out);
	return NULL;
}

/* The input dropped the mark, which is among the bytes to leave alone. */
static int restore_byte_order_mark(const struct input *in, struct diag *diag)
{
	const struct span mark = SPAN("\xef\xbb\xbf");

	return in->offset == mark.len ? output_save(NULL, mark, OUTPUT_TEXT, diag) : 0;
}

int filter_text(struct input *in, const struct rename_options *options, struct diag *diag)
{
	struct stream s = { .in = in,
			    .options = options,
			    .reading = PTHREAD_MUTEX_INITIALIZER,
			    .writing = TURNS_INITIALIZER,
			    .diag = diag };

	if (restore_byte_order_mark(in, diag) < 0)
		return -1;
	if (!options->binaries)
		s.helpers_wanted = MIN(usable_cpus() - 1, MAX_HELPERS);
	work(&s);
	helpers_join(&s.helpers);
	return s.failed ? -1 : 0;
}
