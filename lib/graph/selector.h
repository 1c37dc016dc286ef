/* selector.h: turns one frame of a path, NAME[@FILE][:LINE], into the frames that it matches. */
#ifndef CSG_GRAPH_SELECTOR_H
#define CSG_GRAPH_SELECTOR_H

#include "graph/names.h"

struct frame_range {
	uint32_t first, end;
};

typedef VEC(struct frame_range) frame_ranges;

enum selection {
	SELECTION_UNKNOWN,  /* the graph has no such function */
	SELECTION_NO_LINES, /* it has, but without the lines that the text asks about */
	SELECTION_KNOWN,
};

/* Set names.graph and exact, and zero the rest. */
struct selector {
	struct names names;
	bool exact; /* no short names */
	u32_vec functions;
	struct buffer unescaped;
};

/* Appends to *ranges, in order. Returns an enum selection, or -1 with *diag set. */
int selector_resolve(struct selector *s, struct span text, frame_ranges *ranges, struct diag *diag);
void selector_free(struct selector *s);

#endif
