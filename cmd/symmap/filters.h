/* filters.h: the kinds of input that symmap tells apart, each from stdin to stdout. */
#ifndef CSG_CMD_SYMMAP_FILTERS_H
#define CSG_CMD_SYMMAP_FILTERS_H

#include "symbol/rename.h"

/* INPUT_FOLDED has one weight a line or two, as its first lines suggest. */
enum input_kind { INPUT_TEXT, INPUT_FOLDED, INPUT_PLAIN, INPUT_DIFF, INPUT_GRAPH };

/* Returns an input_kind, or -1. in must be stdin, and none of it is consumed. */
int detect_input(struct input *in, struct diag *diag);
/* Takes the mark off a row of bytes in Spinel's allocation report. False for any other line. */
bool take_bytes_mark(struct span *line);

int filter_text(struct input *in, const struct rename_options *options, struct diag *diag);
int filter_folded(struct input *in, const struct rename_options *options, enum input_kind kind,
		  struct diag *diag);

#define BYTES_MARK SPAN("# bytes ")

#endif
