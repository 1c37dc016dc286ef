/* feed.h: gives the samples of scanned blocks to the sink. Blocks come one at a time, in order. */
#ifndef CSG_FORMATS_PERF_SCRIPT_FEED_H
#define CSG_FORMATS_PERF_SCRIPT_FEED_H

#include "formats/bad_lines.h"
#include "formats/perf_script/events.h"
#include "formats/perf_script/scan.h"

/* What the ids of one scanner stand for in the profile. A zeroed one is empty. */
struct script_meanings {
	VEC(struct line_meaning) lines;
	VEC(struct origin_meaning) origins;
	u32_vec chains; /* the frames of lines that hold several */
};

/* Set the first three fields and zero the rest. */
struct script_feed {
	struct sink *sink;
	struct bad_lines bad;
	uint64_t lines_before;
	struct script_events events;

	/* Private. */
	uint64_t lost;
	struct strtab paths;
	u32_vec path_modules;
	struct strtab symbols; /* a module, the facts of a source line, and a printed symbol */
	u32_vec symbol_frames;
	struct buffer key, tidied;
	u32_vec frames;
	u64_vec addresses;
};

int script_feed_block(struct script_feed *f, const struct script_scanner *s,
		      struct script_meanings *meanings, struct diag *diag);
/* Warns of skipped lines and ends the sink's input. */
int script_feed_end(struct script_feed *f, struct diag *diag);
void script_feed_free(struct script_feed *f);
/* Leaves them empty and usable. */
void script_meanings_free(struct script_meanings *meanings);

#endif
