/*
 * json_scan.h: JSON of any size, a token at a time, with its grammar checked. Memory follows the
 * longest token. Bytes that are not UTF-8 pass through, and half a surrogate pair becomes U+FFFD.
 */
#ifndef CSG_IO_JSON_SCAN_H
#define CSG_IO_JSON_SCAN_H

#include "base/buffer.h"
#include "io/input.h"

enum { JSON_SCAN_MAX_DEPTH = 1024 };
#define JSON_SCAN_MAX_TOKEN INPUT_MAX_LINE

enum json_token {
	JSON_TOKEN_END, /* of the input, after a whole value or before any */
	JSON_TOKEN_OBJECT,
	JSON_TOKEN_ARRAY,
	JSON_TOKEN_CLOSE, /* of either */
	JSON_TOKEN_KEY,
	JSON_TOKEN_STRING,
	JSON_TOKEN_NUMBER,
	JSON_TOKEN_WORD, /* true, false or null */
};

struct json_scanner {
	/* Of the last token: a key or string unescaped, others as written. Borrowed until the next.
	 */
	struct span text;
	uint64_t line;
	unsigned depth; /* the objects and arrays that are open */
	bool cut_off;	/* the fault is that the input ends too early; text has any broken token */
	bool malformed; /* the fault is in the JSON, cut off or not, and not in reading it */

	/* The rest is private. */
	struct input *in; /* NULL when there is no more to read */
	const char *name;
	const char *start, *at, *end;
	unsigned char expected;
	char closers[JSON_SCAN_MAX_DEPTH];
	struct buffer unescaped;
};

/* Nothing else may read from `in` while the scanner is in use. */
void json_scan_input(struct json_scanner *s, struct input *in);
/* Scans text that starts on that line of the named file. Both must outlive the scanner. */
void json_scan_text(struct json_scanner *s, struct span text, const char *name, uint64_t line);
void json_scan_free(struct json_scanner *s);

/* Returns an enum json_token, or -1 with *diag set. One value may follow another, as in NDJSON. */
int json_scan_next(struct json_scanner *s, struct diag *diag);
/* Reads on until only `depth` objects and arrays are open. */
int json_scan_leave(struct json_scanner *s, unsigned depth, struct diag *diag);

/*
 * A JSON number times 10 to the `power`, rounded to the nearest integer, without the error of a
 * double. False if it is no number or does not fit.
 */
bool json_scan_scaled(struct span number, int power, int64_t *out);

#endif
