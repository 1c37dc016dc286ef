/* palette.h: colours, as 0xRRGGBB. That of a frame follows from its name alone. */
#ifndef CSG_FLAMESVG_PALETTE_H
#define CSG_FLAMESVG_PALETTE_H

#include "base/span.h"

enum palette {
	PALETTE_HOT,
	PALETTE_MEM,
	PALETTE_IO,
	PALETTE_RED,
	PALETTE_GREEN,
	PALETTE_BLUE,
	PALETTE_AQUA,
	PALETTE_YELLOW,
	PALETTE_PURPLE,
	PALETTE_ORANGE,
	/* These choose among those above. */
	PALETTE_WAKEUP,
	PALETTE_CHAIN,
	PALETTE_JAVA,
	PALETTE_JS,
	PALETTE_PERL,
};

/* In that order, ending with NULL. */
extern const char *const palette_names[];

/* The letter of a suffix such as "_[k]". */
enum mark {
	MARK_NONE,
	MARK_KERNEL = 'k',
	MARK_JIT = 'j',
	MARK_INLINED = 'i',
	MARK_WAKER = 'w',
};

struct gradient {
	uint32_t top, bottom;
};

/* Takes the suffix off *name. */
enum mark palette_take_mark(struct span *name);
uint32_t palette_color(enum palette palette, struct span name, enum mark mark, uint64_t seed);
/* From blue at -1, through near white, to red at 1. */
uint32_t palette_change_color(double change);
struct gradient palette_background(enum palette palette);
/* A name or "#rrggbb". */
bool palette_parse_background(struct span text, struct gradient *out);
bool palette_is_dark(uint32_t color);

#endif
