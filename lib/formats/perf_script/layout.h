/* layout.h: which fields a text was printed with, and so what each of its lines is. */
#ifndef CSG_FORMATS_PERF_SCRIPT_LAYOUT_H
#define CSG_FORMATS_PERF_SCRIPT_LAYOUT_H

#include "formats/perf_script/frame.h"
#include "formats/perf_script/header.h"

struct script_layout {
	unsigned required; /* the fields without which a line is no header */
	bool has_ids;	   /* in every header, so that they need not be padded to count */
	bool has_modules;
	bool has_tabs;	 /* before frames; an editor may have made blanks of them */
	bool headerless; /* only frames were printed */
};

enum script_kind {
	SCRIPT_LINE_BLANK,
	SCRIPT_LINE_HEADER,
	SCRIPT_LINE_RECORD, /* of something other than a sample */
	SCRIPT_LINE_FRAME,
	SCRIPT_LINE_BARE_FRAME, /* lacks its module, which is right if a source line says "inlined"
				 */
	SCRIPT_LINE_SOURCE,
	SCRIPT_LINE_TRAILER, /* ends a sample as a blank line does */
	SCRIPT_LINE_COMMENT,
	SCRIPT_LINE_BAD,
};

bool script_is_comment(struct span line);
/* Both judge from the start of the text. */
bool script_recognise(struct span head);
struct script_layout script_layout_of(struct span head);
/* For a line that can be no header. */
enum script_kind script_classify_frame(const struct script_layout *layout, struct span line,
				       struct script_frame *frame);
/* *header is set for a header or a record. */
enum script_kind script_classify(const struct script_layout *layout, struct span line,
				 struct script_header *header);

#endif
