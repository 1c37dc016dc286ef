/* line.h: one line of an evobench log, and the two ways to parse it. */
#ifndef CSG_FORMATS_EVOBENCH_LINE_H
#define CSG_FORMATS_EVOBENCH_LINE_H

#include "base/buffer.h"
#include "spans/nesting.h"

/* The most frequent come first. */
enum evo_kind {
	EVO_SCOPE_START,
	EVO_SCOPE_END,
	EVO_POINT,
	EVO_FLUSH,
	EVO_THREAD_START,
	EVO_THREAD_END,
	EVO_PROCESS_START,
	EVO_PROCESS_END,
	/* The rest have no times. */
	EVO_KEY_VALUE,
	EVO_START,
	EVO_METADATA,
	EVO_BLANK,
	EVO_BAD,
};

/* The key of each kind that is a message. */
extern const struct span evo_kind_names[EVO_BLANK];

struct evo_line {
	enum evo_kind kind;
	uint32_t name;	/* the probe, the key, or why the line is bad */
	uint32_t value; /* of a key-value */
	uint32_t pid, tid;
	uint64_t number; /* the weight, or the version of the log */
	struct reading at;
};

/* The strings of the lines that one thread has parsed. A zeroed one is empty. */
struct evo_texts {
	struct strtab texts;
	struct strtab spellings; /* as the log has them */
	u32_vec spelled;	 /* by spelling: its text */
	struct buffer scratch;
	size_t bytes;
};

void evo_texts_free(struct evo_texts *t);

/*
 * Parses the first line of *block if it is in the writer's own layout, and takes it off. Returns 1
 * if so, 0 if not, or -1 with *diag set. The block is one of io/blocks.h.
 */
int evo_parse_layout(struct evo_texts *t, struct span *block, struct evo_line *out,
		     struct diag *diag);
/* Parses any line. Returns 0, also for one that is bad, or -1 with *diag set. */
int evo_parse_json(struct evo_texts *t, struct span line, struct evo_line *out, struct diag *diag);
/* Adds the text of a quoted JSON string. Returns 1, 0 if it is malformed, or -1 with *diag set. */
int evo_add_quoted(struct evo_texts *t, struct span quoted, uint32_t *id, struct diag *diag);

/* Seconds and a count of `unit` nanoseconds. False if either is out of range. */
static inline bool evo_time(uint64_t seconds, uint64_t fraction, uint64_t unit, int64_t *out)
{
	const uint64_t billion = 1000000000;

	if (seconds >= INT64_MAX / billion || fraction >= billion / unit)
		return false;
	*out = (int64_t)(seconds * billion + fraction * unit);
	return true;
}

#endif
