#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "base/vec.h"
#include "io/decoder.h"

/* A read this large is cheap for each byte, and its bytes are still cached when they are parsed. */
enum { READ_SIZE = 128 << 10, MAX_ENCODINGS = 3, SMALL_FILE = 1 << 20, SMALL_CONTENT = 8 << 20 };

enum { USUAL_PIPE = 64 << 10, WIDE_PIPE = 1 << 20 };

static const struct encoding {
	const char *magic;
	const struct decoder *decoder; /* NULL for a mark that is only dropped */
} encodings[] = {
	{ "\x1f\x8b", &gzip_decoder },	{ "\x28\xb5\x2f\xfd", &zstd_decoder },
	{ "P*M\x18", &zstd_decoder }, /* pzstd starts with a skippable frame */
	{ "\xff\xfe", &utf16_decoder }, { "\xfe\xff", &utf16_decoder },
	{ "\xef\xbb\xbf", NULL },
};

/* Moves the unread bytes to the front of the storage, with room for one read after them. */
static int make_room(struct input *in, struct diag *diag)
{
	size_t len = in->unread.len;

	if (len > 0 && in->unread.ptr != in->storage)
		memmove(in->storage, in->unread.ptr, len);
	if (in->capacity - len < READ_SIZE)
		in->storage = vec_grow(in->storage, &in->capacity, len, 2 * (size_t)READ_SIZE, 1);
	in->unread.ptr = in->storage ? in->storage : "";
	return in->capacity - len < READ_SIZE ? diag_file(diag, in->name, "out of memory") : 0;
}

static int64_t modified_ns(const struct stat *status)
{
	return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec);
}

/* Else a file that is emptied for a new run would pass for a short one. A log may well grow. */
static int check_size(const struct input *in, struct diag *diag)
{
	struct stat status;

	if (in->opened_size > 0 && fstat(in->fd, &status) == 0 && status.st_size < in->opened_size)
		return diag_file(diag, in->name, "the file shrank while it was read");
	return 0;
}

/* Adds to *len what it read. */
static int read_file(struct input *in, char *to, size_t room, size_t *len, struct diag *diag)
{
	ssize_t got;

	do
		got = read(in->fd, to, room);
	while (got < 0 && errno == EINTR);
	if (got < 0)
		return diag_errno(diag, in->name, "cannot read");
	/* A full pipe: with a wider one the two processes take fewer turns. Only a hint. */
	if (got == USUAL_PIPE)
		(void)fcntl(in->fd, F_SETPIPE_SZ, WIDE_PIPE);
	*len += (size_t)got;
	in->at_end = got == 0;
	return in->at_end ? check_size(in, diag) : 0;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as encodings nest, at most MAX_ENCODINGS. */
static int fill(struct input *in, struct diag *diag);

static int read_decoded(struct input *in, struct diag *diag)
{
	struct input *encoded = in->encoded;

	for (;;) {
		struct decoder_step step = { .from = encoded->unread,
					     .to = in->storage + in->unread.len,
					     .room = READ_SIZE };
		size_t used;

		in->decoder->step(in->decoder_state, &step);
		used = encoded->unread.len - step.from.len;
		input_consume(encoded, used);
		if (step.fault)
			return diag_offset(diag, in->name, encoded->offset, "damaged %s data: %s",
					   in->decoder->name, step.fault);
		if (used > 0 || step.room < READ_SIZE)
			in->decoder_at_boundary = step.at_boundary;
		in->unread.len += READ_SIZE - step.room;
		if (step.room < READ_SIZE)
			return 0;
		if (used > 0)
			continue;
		if (encoded->at_end)
			break;
		if (fill(encoded, diag) < 0)
			return -1;
	}
	if (!in->decoder_at_boundary || encoded->unread.len > 0)
		return diag_offset(diag, in->name, encoded->offset, "the %s data is cut short",
				   in->decoder->name);
	in->at_end = true;
	return 0;
}

/* Adds at least one byte to in->unread, or sets in->at_end. */
static int fill(struct input *in, struct diag *diag)
{
	if (make_room(in, diag) < 0)
		return -1;
	if (in->decoder)
		return read_decoded(in, diag);
	return read_file(in, in->storage + in->unread.len, READ_SIZE, &in->unread.len, diag);
}

void input_close(struct input *in)
{
	if (in->decoder_state)
		in->decoder->finish(in->decoder_state);
	if (in->encoded)
		input_close(in->encoded);
	free(in->encoded);
	free(in->storage);
	if (in->mapping.ptr)
		munmap((void *)in->mapping.ptr, in->mapping.len);
	if (in->fd > STDIN_FILENO)
		close(in->fd);
	*in = (struct input){ .name = in->name, .unread = SPAN(""), .at_end = true, .fd = -1 };
}
/* NOLINTEND(misc-no-recursion) */

int input_peek(struct input *in, size_t want, struct span *out, struct diag *diag)
{
	while (in->unread.len < want && !in->at_end)
		if (fill(in, diag) < 0)
			return -1;
	*out = in->unread;
	return 0;
}

void input_consume(struct input *in, size_t count)
{
	in->unread = span_from(in->unread, count);
	in->offset += count;
}

int input_read(struct input *in, char *to, size_t size, size_t *got, struct diag *diag)
{
	uint64_t start = in->offset;

	for (*got = 0; *got < size && (in->unread.len > 0 || !in->at_end);) {
		size_t len = MIN(in->unread.len, size - *got);

		memcpy(to + *got, in->unread.ptr, len);
		input_consume(in, len);
		*got += len;
		if (len == 0 &&
		    (in->decoder ? fill(in, diag)
				 : read_file(in, to + *got, size - *got, got, diag)) < 0)
			return -1;
	}
	in->offset = start + *got;
	return 0;
}

/* Waits for no byte after one that differs, since a coprocess may have sent only a short line. */
static int starts_with(struct input *in, struct span magic, struct diag *diag)
{
	struct span head;

	for (size_t len = 1; len <= magic.len; len++) {
		if (input_peek(in, len, &head, diag) < 0)
			return -1;
		if (!span_starts(head, span_head(magic, len)))
			return 0;
	}
	return 1;
}

/* A small file is decoded in one step if its decoder can, which halves the cost of each of many. */
static int decode_small(struct input *in, struct diag *diag)
{
	struct input *encoded = in->encoded;
	struct stat status;
	struct span all;
	size_t size;

	if (!in->decoder->whole || encoded->fd < 0 || fstat(encoded->fd, &status) < 0 ||
	    !S_ISREG(status.st_mode) || status.st_size >= SMALL_FILE)
		return 0;
	if (input_peek(encoded, SMALL_FILE, &all, diag) < 0)
		return -1;
	if (encoded->at_end && (in->storage = in->decoder->whole(all, SMALL_CONTENT, &size))) {
		in->unread = (struct span){ in->storage, size };
		in->capacity = size;
		in->at_end = true;
	}
	return 0;
}

static int add_decoder(struct input *in, const struct decoder *decoder, struct diag *diag)
{
	struct input *encoded = malloc(sizeof *encoded);

	if (!encoded)
		return diag_no_memory(diag);
	*encoded = *in;
	*in = (struct input){ .name = in->name,
			      .unread = SPAN(""),
			      .fd = -1,
			      .encoded = encoded,
			      .decoder = decoder,
			      .decoder_state = decoder->start() };
	if (!in->decoder_state)
		return diag_file(diag, in->name, "cannot start to decode %s", decoder->name);
	return decode_small(in, diag);
}

/* Returns 1 if it took off one layer. */
static int unwrap_once(struct input *in, struct diag *diag)
{
	for (size_t i = 0; i < COUNT_OF(encodings); i++) {
		struct span magic = span_of(encodings[i].magic);
		int rc = starts_with(in, magic, diag);

		if (rc < 0)
			return -1;
		if (rc > 0 && encodings[i].decoder)
			return add_decoder(in, encodings[i].decoder, diag) < 0 ? -1 : 1;
		if (rc > 0) {
			input_consume(in, magic.len);
			return 1;
		}
	}
	return 0;
}

static int unwrap(struct input *in, struct diag *diag)
{
	int rc, layers = 0;

	while ((rc = unwrap_once(in, diag)) > 0 && ++layers <= MAX_ENCODINGS)
		;
	if (rc == 0)
		return 0;
	input_close(in);
	return rc < 0 ? -1 : diag_file(diag, in->name, "more than %d encodings", MAX_ENCODINGS);
}

int input_open(struct input *in, const char *path, struct diag *diag)
{
	bool is_stdin = strcmp(path, "-") == 0;
	struct stat status;

	*in = (struct input){ .name = is_stdin ? "stdin" : path, .unread = SPAN("") };
	in->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (in->fd < 0)
		return diag_errno(diag, path, "cannot open");
	if (fstat(in->fd, &status) == 0 && S_ISREG(status.st_mode)) {
		in->opened_size = status.st_size;
		in->opened_modified_ns = modified_ns(&status);
	}
	return unwrap(in, diag);
}

int input_open_memory(struct input *in, const char *name, struct span content, struct diag *diag)
{
	*in = (struct input){ .name = name, .unread = content, .at_end = true, .fd = -1 };
	return unwrap(in, diag);
}

/* Makes the rest of a large regular file the unread bytes. Any other input is left as it is. */
static void map_rest(struct input *in, size_t limit)
{
	struct stat status;
	off_t position;
	size_t size;
	void *at;

	if (in->fd < 0 || in->at_end || fstat(in->fd, &status) < 0 || !S_ISREG(status.st_mode))
		return;
	position = lseek(in->fd, 0, SEEK_CUR);
	size = (size_t)status.st_size;
	if (position < (off_t)in->unread.len || (size_t)position >= size || size == 0 ||
	    status.st_size < in->opened_size)
		return;
	at = mmap(NULL, size, PROT_READ, MAP_PRIVATE | (size <= limit ? MAP_POPULATE : 0), in->fd,
		  0);
	if (at == MAP_FAILED)
		return;
	in->mapping = (struct span){ at, size };
	in->unread = span_from(in->mapping, (size_t)position - in->unread.len);
	in->at_end = true;
	lseek(in->fd, 0, SEEK_END);
}

bool input_map(struct input *in)
{
	map_rest(in, 0);
	return in->mapping.ptr != NULL;
}

void input_shed(const struct input *in)
{
	if (in->mapping.ptr)
		madvise((void *)in->mapping.ptr, (size_t)(in->unread.ptr - in->mapping.ptr),
			MADV_DONTNEED);
}

int input_check_mapping(const struct input *in, struct diag *diag)
{
	struct stat status;

	if (!in->mapping.ptr || in->opened_size == 0 || fstat(in->fd, &status) < 0 ||
	    (status.st_size == in->opened_size && modified_ns(&status) == in->opened_modified_ns))
		return 0;
	return diag_file(diag, in->name, "the file changed while it was read");
}

/* Decodes a file afresh in one step, if its decoder can. Any other input is left as it is. */
static void decode_whole(struct input *in, size_t limit)
{
	struct input *encoded = in->encoded;
	size_t size;
	char *content;

	if (!in->decoder || !in->decoder->whole || in->at_end || in->offset > 0)
		return;
	map_rest(encoded, limit);
	if (!encoded->mapping.ptr || encoded->unread.ptr != encoded->mapping.ptr + encoded->offset)
		return;
	content = in->decoder->whole(encoded->mapping, limit, &size);
	if (!content)
		return;
	free(in->storage);
	in->storage = content;
	in->capacity = size;
	in->unread = (struct span){ content, size };
	in->at_end = true;
	input_close(encoded);
}

int input_most(struct input *in, size_t limit, struct span *out, struct diag *diag)
{
	map_rest(in, limit);
	decode_whole(in, limit);
	if (input_peek(in, limit < SIZE_MAX ? limit + 1 : limit, out, diag) < 0)
		return -1;
	input_consume(in, out->len);
	return 0;
}

int input_all(struct input *in, size_t limit, struct span *out, struct diag *diag)
{
	if (input_most(in, limit, out, diag) < 0)
		return -1;
	if (out->len > limit)
		return diag_file(diag, in->name, "the content is larger than the limit of %zu MiB",
				 limit >> 20);
	return 0;
}

int input_line(struct input *in, struct span *out, struct diag *diag)
{
	size_t searched = 0, len;
	const char *newline;

	while (!(newline = memchr(in->unread.ptr + searched, '\n', in->unread.len - searched)) &&
	       !in->at_end && in->unread.len <= INPUT_MAX_LINE) {
		searched = in->unread.len;
		if (fill(in, diag) < 0)
			return -1;
	}
	if (in->unread.len == 0)
		return 0;
	len = newline ? (size_t)(newline - in->unread.ptr) : in->unread.len;
	in->line++;
	if (len > INPUT_MAX_LINE)
		return input_fault(in, diag, "the line is longer than the limit of %zu MiB",
				   INPUT_MAX_LINE >> 20);
	*out = span_head(in->unread, len - (len > 0 && in->unread.ptr[len - 1] == '\r'));
	input_consume(in, len + (newline != NULL));
	return 1;
}

bool input_line_ready(const struct input *in)
{
	return in->at_end || memchr(in->unread.ptr, '\n', in->unread.len) != NULL;
}
