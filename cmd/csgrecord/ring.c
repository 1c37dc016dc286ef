#include "ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int ring_map(struct ring *ring, int fd, size_t pages, struct diag *diag)
{
	for (;; pages /= 2) {
		size_t size = (1 + pages) * (size_t)sysconf(_SC_PAGESIZE);
		void *at = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (at != MAP_FAILED) {
			*ring = (struct ring){ .control = at, .mapped_size = size, .fd = fd };
			return 0;
		}
		if (pages == 1 || (errno != EPERM && errno != ENOMEM))
			return diag_set(diag,
					"cannot map a buffer for samples: %s; lower -m, or raise "
					"`ulimit -l` or kernel.perf_event_mlock_kb",
					strerror(errno));
	}
}

int ring_drain(struct ring *ring, struct perf_order *order, struct diag *diag)
{
	struct perf_event_mmap_page *control = ring->control;
	const char *data = (const char *)control + control->data_offset;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = control->data_tail, size = control->data_size;
	char joined[UINT16_MAX];

	while (tail != head) {
		struct perf_event_header header;
		size_t at = tail & (size - 1), to_end = size - at;

		/* Records are whole words, so a header never wraps. */
		memcpy(&header, data + at, sizeof header);
		if (header.size < sizeof header || header.size > head - tail)
			return diag_set(diag, "the kernel's buffer holds a damaged record");
		struct span record = { data + at, header.size };

		if (header.size > to_end) {
			memcpy(joined, data + at, to_end);
			memcpy(joined + to_end, data, header.size - to_end);
			record.ptr = joined;
		}
		ring->was_throttled |= header.type == PERF_RECORD_THROTTLE;
		if (perf_order_add(order, cursor_over(record, order->session->name, tail), diag) <
		    0)
			return -1;
		tail += header.size;
	}
	__atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, ring->mapped_size);
	ring->control = NULL;
}
