#include "formats/perf/order.h"

#include "base/sort.h"

/* For recordings without rounds: past this, the older half goes on. */
#define MAX_HELD_BYTES ((size_t)256 << 20)

struct held_record {
	uint64_t time;	      /* first, to be sorted by */
	uint64_t offset;      /* in the input, for messages */
	const char *borrowed; /* or NULL, and then it is at this place in order.bytes */
	uint32_t at, size;
};

static int apply(struct perf_order *order, const struct perf_record *record, uint64_t offset,
		 struct diag *diag)
{
	if (perf_session_apply(order->session, record, diag) < 0)
		return diag_locate(diag, DIAG_OFFSET, order->session->name, offset);
	return 0;
}

static int release(struct perf_order *order, uint64_t until, struct diag *diag)
{
	struct buffer kept = order->spare;
	size_t kept_count = 0;
	int status = vec_sort_by_key(&order->held, diag);

	kept.len = order->held_bytes = 0;
	for (size_t i = 0; status == 0 && i < order->held.len; i++) {
		struct held_record held = order->held.at[i];
		struct span bytes = { held.borrowed ? held.borrowed
						    : buffer_span(&order->bytes).ptr + held.at,
				      held.size };
		struct cursor cursor = cursor_over(bytes, order->session->name, held.offset);
		struct perf_record record;

		if (held.time > until) {
			held.at = (uint32_t)kept.len;
			order->held.at[kept_count++] = held;
			order->held_bytes += held.size;
			if (!held.borrowed)
				buffer_add(&kept, bytes);
		} else if (perf_record_decode(&order->session->events, cursor, &record, diag) < 0) {
			status = -1;
		} else {
			status = apply(order, &record, held.offset, diag);
		}
	}
	order->held.len = kept_count;
	order->spare = order->bytes;
	order->bytes = kept;
	return status < 0 ? -1 : buffer_check(&kept, diag);
}

static int hold(struct perf_order *order, struct cursor record, uint64_t time, struct diag *diag)
{
	struct held_record held = { time, cursor_offset(&record),
				    order->borrows ? record.rest.ptr : NULL,
				    (uint32_t)order->bytes.len, (uint32_t)record.rest.len };

	order->held_bytes += held.size;
	if (!order->borrows)
		buffer_add(&order->bytes, record.rest);
	if (buffer_check(&order->bytes, diag) < 0 || vec_push(&order->held, held, diag) < 0)
		return -1;
	order->newest = MAX(order->newest, time);
	if (order->held_bytes < MAX_HELD_BYTES)
		return 0;
	if (vec_sort_by_key(&order->held, diag) < 0)
		return -1;
	return release(order, order->held.at[order->held.len / 2].time, diag);
}

int perf_order_add(struct perf_order *order, struct cursor record, struct diag *diag)
{
	uint64_t time = order->borrows ? perf_sample_time(&order->session->events, record.rest) : 0;
	struct perf_record decoded;

	if (time != 0)
		return hold(order, record, time, diag) < 0 ? -1 : 1;
	int status = perf_record_decode(&order->session->events, record, &decoded, diag);

	if (status <= 0)
		return status;
	/* What perf found already running has no time, and comes first. */
	status = decoded.time == 0 ? apply(order, &decoded, cursor_offset(&record), diag)
				   : hold(order, record, decoded.time, diag);
	return status < 0 ? -1 : decoded.type == PERF_RECORD_SAMPLE;
}

int perf_order_end_round(struct perf_order *order, struct diag *diag)
{
	uint64_t until = order->settled;

	order->settled = order->newest;
	return release(order, until, diag);
}

int perf_order_flush(struct perf_order *order, struct diag *diag)
{
	return release(order, UINT64_MAX, diag);
}

void perf_order_free(struct perf_order *order)
{
	vec_free(&order->held);
	buffer_free(&order->bytes);
	buffer_free(&order->spare);
}
