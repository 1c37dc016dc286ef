/* summary_rows.h: what summary.c shares with summary_keys.c, which parts rows by a key's value. */
#ifndef CSG_SPANS_SUMMARY_ROWS_H
#define CSG_SPANS_SUMMARY_ROWS_H

#include "spans/summary.h"

static inline bool summary_is_by(const struct summary *s, enum facet_kind kind)
{
	return s->kinds >> kind & 1;
}

/* Sets the span's label for each facet; NO_ID for the keys. */
int summary_label_span(struct summary *s, const struct timed_span *span,
		       uint32_t labels[MAX_FACETS], struct diag *diag);
int summary_add_row(struct summary *s, const uint32_t labels[MAX_FACETS], struct diag *diag);
/* All but the exclusive values. `weighted` gets the inclusive ones times the weight. */
int summary_add_to_row(struct summary *s, uint32_t row, const struct timed_span *span,
		       int64_t weighted[MEASURES], struct diag *diag);
/* Returns 1 for the path of a scope, 0 for that of a key-value, which has no time, or -1. */
int summary_add_to_whole(struct summary *s, const struct path_total *total, struct diag *diag);

/* Sets s->keys, and takes over the sink's spans and totals. */
int summary_keys_start(struct summary *s, struct diag *diag);
/* Both accept NULL. */
void summary_keys_end_input(struct summary_keys *k);
void summary_keys_free(struct summary_keys *k);

#endif
