/* json.h: benchmark results that come as JSON documents. */
#ifndef CSG_FORMATS_RESULTS_JSON_H
#define CSG_FORMATS_RESULTS_JSON_H

#include <jansson.h>

#include "formats/results/feed.h"

/* True if head starts an object and has that key, given with its quotes. */
bool document_has_key(struct span head, struct span key);
/* Calls `read` with the array under `key`, of each of the documents that follow one another. */
int documents_read(struct result_feed *feed, struct span content, const char *key,
		   int (*read)(struct result_feed *feed, json_t *array));
/* Empty unless the member is a string. */
struct span member_text(const json_t *object, const char *key);
/* NaN unless the member is a number. */
double member_number(const json_t *object, const char *key);

#endif
