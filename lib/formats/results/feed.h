/* feed.h: what the readers of other tools' benchmark results share. */
#ifndef CSG_FORMATS_RESULTS_FEED_H
#define CSG_FORMATS_RESULTS_FEED_H

#include "bench/unit.h"
#include "formats/formats.h"

#define RESULTS_MAX_SIZE ((size_t)256 << 20)

struct result_feed {
	const char *file;
	struct record_sink *sink;
	struct diag *diag;
	struct buffer name; /* of the benchmark that measurements go to */
	struct buffer unit; /* working space */
};

/* Calls `read` with a feed and all the content of the input. */
int feed_run(struct input *in, struct record_sink *sink,
	     int (*read)(struct result_feed *feed, struct span content), struct diag *diag);
/* Adds one measurement to the benchmark that feed->name names. */
int feed_add(struct result_feed *feed, double value, struct span unit);
/* Says that feed->name is the only benchmark of the input, which may change it; see record.h. */
void feed_name_is_lone(struct result_feed *feed);
/* Warns of a line that is left out, and counts it. */
void feed_skip_line(struct result_feed *feed, uint64_t line, const char *cause, struct span text);
/* A finite decimal number, whose decimal mark is `mark`. */
bool decimal_parse(struct span text, char mark, double *out);
/* span_next_line, but a lone CR ends a line too, as in the CSV of Excel for Mac. */
bool next_line(struct span *rest, struct span *line);
/* Equality, whatever the case of ASCII letters. */
bool is_word(struct span text, const char *word);
/* Takes the next run of bytes that are not blank off *rest. */
bool next_word(struct span *rest, struct span *word);

#endif
