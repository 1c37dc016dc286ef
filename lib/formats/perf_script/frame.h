/* frame.h: a frame, "address symbol+offset (module)", and the source line that may follow it. */
#ifndef CSG_FORMATS_PERF_SCRIPT_FRAME_H
#define CSG_FORMATS_PERF_SCRIPT_FRAME_H

#include "profile/profile.h"

enum { SCRIPT_ADDRESS_WIDTH = 16 };

/* perf pads each field to a width of its own, which tells apart fields that look alike. */
struct script_word {
	struct span text, rest;
	size_t width; /* with the padding, but for one separating blank */
};

static inline struct script_word script_word(struct span text)
{
	size_t start = 0, end;

	while (start < text.len && ascii_is_blank(text.ptr[start]))
		start++;
	for (end = start; end < text.len && !ascii_is_blank(text.ptr[end]); end++)
		;
	return (struct script_word){ .text = { text.ptr + start, end - start },
				     .rest = span_from(text, end),
				     .width = end - (start > 0) };
}

/* The spans lie in the line, and are empty for what it lacks. */
struct script_frame {
	uint64_t address;
	struct span symbol, module;
	bool inlined;
};

struct script_source {
	struct span file;
	uint32_t line;
	bool inlined;
};

bool script_is_padded_address(struct script_word word);
/* Without has_modules, final parentheses belong to the symbol. */
bool script_frame_parse(struct span line, bool has_modules, struct script_frame *out);
/* The frame among the fields that end the header of a sample without a call chain, or "". */
struct span script_frame_find(struct span rest, bool has_modules);
bool script_source_parse(struct span line, struct script_source *out);
/* Whether text begins with the registers, branches or instruction that follow the frames. */
bool script_is_trailer(struct span text);
enum module_kind script_module_kind(struct span path);

#endif
