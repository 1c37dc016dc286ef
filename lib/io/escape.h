/* escape.h: appends any bytes so that they stay one piece of text in the format at hand. */
#ifndef CSG_IO_ESCAPE_H
#define CSG_IO_ESCAPE_H

#include "base/buffer.h"

/* Tab, newline, carriage return and backslash become \t, \n, \r and \\. */
void escape_tsv(struct buffer *out, struct span text);
/* The reverse, which also turns \" into a quote. Any other backslash stays. */
void unescape_tsv(struct buffer *out, struct span text);
/* A field for a spreadsheet, quoted if need be. What would be a formula gets a leading '. */
void escape_csv(struct buffer *out, struct span text);
/* For a terminal: control characters become \xNN. */
void escape_visible(struct buffer *out, struct span text);
/* A JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void escape_json(struct buffer *out, struct span text);
/*
 * XML or HTML text, or the inside of a quoted attribute. Control characters other than tab and
 * line ends, which XML cannot hold, and bytes that are not UTF-8 become U+FFFD.
 */
void escape_xml(struct buffer *out, struct span text);

#endif
