/* samples.h: timed scopes as samples: one for each path of a thread, weighing its exclusive time.
 */
#ifndef CSG_SPANS_SAMPLES_H
#define CSG_SPANS_SAMPLES_H

#include "profile/sink.h"
#include "spans/sink.h"

/* Feed the sink one input. It must not move. */
struct span_sampler {
	struct span_sink sink;

	/* Private. */
	struct sink *samples;
	struct span_model model;
	uint32_t columns[MEASURES + 1]; /* the last counts the calls */
	u32_vec frames;
	size_t shared;
	bool has_moved; /* an estimate has changed a weight */
};

int span_sampler_init(struct span_sampler *s, struct sink *samples, struct diag *diag);
/* Also after a failed span_sampler_init. */
void span_sampler_free(struct span_sampler *s);

#endif
