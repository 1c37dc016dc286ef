/*
 * input.h: a file, a pipe or memory, read as its content: gzip and zstd are unpacked, a byte-order
 * mark is dropped, and the UTF-16 that one announces becomes UTF-8.
 */
#ifndef CSG_IO_INPUT_H
#define CSG_IO_INPUT_H

#include "base/diag.h"
#include "base/span.h"

#define INPUT_MAX_LINE ((size_t)64 << 20)

struct input {
	const char *name; /* for messages: the path, or "stdin" */
	uint64_t line;	  /* of the line last returned */
	uint64_t offset;  /* in the content, of the next unread byte */

	/* The rest is private. */
	struct span unread;
	bool at_end;
	char *storage;
	size_t capacity;
	int fd;		     /* -1 unless the bytes come straight from a file */
	int64_t opened_size; /* 0 unless it is a regular file */
	int64_t opened_modified_ns;
	struct span mapping;
	struct input *encoded; /* what `decoder` reads */
	const struct decoder *decoder;
	void *decoder_state;
	bool decoder_at_boundary;
};

/* path ("-" for stdin), name and content must outlive the input. On failure it is closed. */
int input_open(struct input *in, const char *path, struct diag *diag);
int input_open_memory(struct input *in, const char *name, struct span content, struct diag *diag);
void input_close(struct input *in);

/* All spans below are borrowed until the next call that reads from the input. */

/* Shows, without consuming them, at least `want` bytes, or all that are left. */
int input_peek(struct input *in, size_t want, struct span *out, struct diag *diag);
/* Consumes count bytes of those last shown, which stay valid. */
void input_consume(struct input *in, size_t count);
/* Fills `to` with the next size bytes, or all that are left. A plain file is not buffered first. */
int input_read(struct input *in, char *to, size_t size, size_t *got, struct diag *diag);
/* Consumes all that is left, mapping it where it can. More than `limit` bytes is an error. */
int input_all(struct input *in, size_t limit, struct span *out, struct diag *diag);
/* The same, but for an input of more than `limit` bytes it gives some length above that. */
int input_most(struct input *in, size_t limit, struct span *out, struct diag *diag);

/* Maps what is left of a plain file, if it can. Then all spans last until input_close. */
bool input_map(struct input *in);
/* Lets the system take back the memory behind consumed bytes of a mapping. They stay readable. */
void input_shed(const struct input *in);
/* Fails if a mapped file has been written to since it was opened, as that changes its spans. */
int input_check_mapping(const struct input *in, struct diag *diag);

/* Returns 1 with the next line, less its LF or CRLF; 0 at the end; or -1 with *diag set. */
int input_line(struct input *in, struct span *out, struct diag *diag);
/* True if input_line can answer without reading, and so without blocking. */
bool input_line_ready(const struct input *in);

/* Describes a fault in the line last returned and yields -1. */
#define input_fault(in, diag, ...) diag_line(diag, (in)->name, (in)->line, __VA_ARGS__)

#endif
