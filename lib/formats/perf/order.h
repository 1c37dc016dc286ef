/*
 * order.h: puts the records of several CPUs' buffers in time order.
 *
 * A round drains every buffer once. Whatever is no later than the newest record of the round before
 * can then be passed on, so only two rounds are ever held.
 */
#ifndef CSG_FORMATS_PERF_ORDER_H
#define CSG_FORMATS_PERF_ORDER_H

#include "base/buffer.h"
#include "formats/perf/session.h"

/* Set session, which is borrowed, and zero the rest. */
struct perf_order {
	struct perf_session *session;
	bool borrows; /* may be set while the records that are added outlive the order */
	VEC(struct held_record) held;
	size_t held_bytes;
	struct buffer bytes, spare;
	uint64_t newest, settled;
};

/* Takes one whole record, and returns 1 if it is a sample, else 0, or -1. */
int perf_order_add(struct perf_order *order, struct cursor record, struct diag *diag);
int perf_order_end_round(struct perf_order *order, struct diag *diag);
/* Passes on all that is held. */
int perf_order_flush(struct perf_order *order, struct diag *diag);
void perf_order_free(struct perf_order *order);

#endif
