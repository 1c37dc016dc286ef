/* ring.h: the buffer through which the kernel hands over one CPU's records. */
#ifndef CSG_CSGRECORD_RING_H
#define CSG_CSGRECORD_RING_H

#include "formats/perf/order.h"

struct ring {
	struct perf_event_mmap_page *control; /* NULL until it is mapped */
	size_t mapped_size;
	int fd; /* borrowed */
	bool was_throttled;
};

/* pages is a power of two. Fewer are taken if the user may not lock that many. */
int ring_map(struct ring *ring, int fd, size_t pages, struct diag *diag);
int ring_drain(struct ring *ring, struct perf_order *order, struct diag *diag);
void ring_unmap(struct ring *ring);

#endif
