/* picture.h: the SVG document. page.c writes what surrounds the frames, and frames.c the frames. */
#ifndef CSG_FLAMESVG_PICTURE_H
#define CSG_FLAMESVG_PICTURE_H

#include "base/buffer.h"
#include "layout.h"
#include "palette.h"

/* In pixels: beside the frames, and between a frame's edge and its label. */
#define PICTURE_MARGIN 10
#define PICTURE_INSET 3

struct style {
	const char *title, *font, *name_type;
	const char *subtitle, *notes, *count_name; /* NULL if not given */
	unsigned width, row_height;
	double font_size;
	double font_width; /* of a character, as a part of font_size */
	double factor;	   /* for the weights that are shown */
	enum palette palette;
	struct gradient background;
	uint64_t seed;
	bool inverted, negated;
};

struct picture {
	const struct style *style;
	const struct stacks *stacks;
	const struct weights *weights;
	const struct layout *layout;
	double whole; /* the weight of the full width */
	bool streams; /* to stdout as it is drawn, so that a large picture is never in memory */
};

/* Both append to *out, which remembers a lack of memory. */
int picture_write(struct buffer *out, const struct picture *p, struct diag *diag);
/* top is where the highest row starts. */
int picture_write_frames(struct buffer *out, const struct picture *p, unsigned top,
			 struct diag *diag);

#endif
