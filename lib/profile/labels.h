/*
 * labels.h: a sink that chooses samples by their labels, and makes labels into root frames.
 * A sample's command, process and thread count as the labels "comm", "pid" and "tid".
 */
#ifndef CSG_PROFILE_LABELS_H
#define CSG_PROFILE_LABELS_H

#include "base/buffer.h"
#include "profile/sink.h"

enum label_action { LABEL_KEEP, LABEL_DROP, LABEL_ROOT };

struct label_rule {
	enum label_action action;
	struct span key;
	struct pattern *value; /* owned; NULL for any value */
	bool key_seen;	       /* in some sample */
};

/* A zeroed one has no rules. */
struct label_filter {
	struct sink sink;
	VEC(struct label_rule) rules;
	uint64_t samples, left_out; /* as the inputs had them */

	/* Private. */
	struct sink *next;
	uint64_t cut_short_left_out; /* of this input */
	VEC(struct sample_label) labels;
	u32_vec frames;
	struct buffer text;
};

/* text is "KEY" or, unless it is for a root, "KEY=PATTERN". It must outlive the filter. */
int label_filter_add_rule(struct label_filter *f, enum label_action action, const char *text,
			  struct diag *diag);
/* The sink to feed so that `next` gets what the rules make of it: next itself if there are none. */
struct sink *label_filter_before(struct label_filter *f, struct sink *next);
void label_filter_free(struct label_filter *f);

#endif
