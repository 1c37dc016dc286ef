/*
 * scan.h: turns a block of whole samples into lists of lines, without the profile, so that
 * several threads can do it at once. A line like an earlier one is not parsed again.
 */
#ifndef CSG_FORMATS_PERF_SCRIPT_SCAN_H
#define CSG_FORMATS_PERF_SCRIPT_SCAN_H

#include "formats/perf_script/layout.h"

/* A frame, the template of some, or a source line. */
struct script_line {
	const char *text;
	uint32_t len;
	uint32_t zero_at; /* of a template */
	uint32_t next[2]; /* the last lines that followed it, or NO_ID */
	enum script_kind kind;
	unsigned doubt;	  /* rises when neither of those follows, and falls when one does */
	bool is_template; /* and stands for all its lines */
};

/* A line where it stands in a sample. */
struct script_use {
	uint64_t address;
	uint32_t line;
};

/* A thread and an event. */
struct script_origin {
	struct script_header header; /* its rest is empty */
	size_t rest_len;	     /* for a header that is known by its whole text */
};

struct script_sample {
	int64_t period;
	uint32_t origin;
	uint32_t first; /* in uses; it ends where the next sample begins */
	uint32_t line;	/* in the block, from 1 */
};

/* Set the first two fields and zero the rest. */
struct script_scanner {
	const struct script_layout *layout;
	bool skip_bad;

	/* These grow from block to block, until script_scanner_free. */
	VEC(struct script_line) lines;
	VEC(struct script_frame) frames; /* by line */
	VEC(struct script_origin) origins;
	size_t cached_bytes;

	/* Of the last block. */
	VEC(struct script_sample) samples;
	VEC(struct script_use) uses; /* leaf first, with a source line after its frame */
	uint32_t line_count;
	uint64_t lost;
	uint32_t bad_count, first_bad_line;
	struct span first_bad_text; /* in the block */
	const char *first_bad_cause;

	/* Private. */
	struct strtab line_table, origin_table;
	struct arena names;
	struct buffer shape, template;
	enum { SCAN_OUTSIDE, SCAN_IN_SAMPLE, SCAN_IN_RECORD } state;
	struct span header_rest; /* until a call chain follows */
};

/* The length of the whole samples with which text begins; 0 if none is known to be whole. */
size_t script_whole_samples(const struct script_layout *layout, struct span text);
/* block is as blocks.h gives it. Unless skip_bad is set, it stops after a malformed line. */
int script_scan(struct script_scanner *s, struct span block, struct diag *diag);
/* Leaves the scanner usable, with nothing cached. */
void script_scanner_free(struct script_scanner *s);

#endif
