/* Any bytes as /proc/self/maps, to the sampler that picks its lines and to csgrecord. */
#include "preload/mappings.h"

#include <sys/mman.h>
#include <unistd.h>

#include "csgrecord/running.h"
#include "fuzz.h"
#include "profile/folder.h"

enum { SLOTS = 8 };

static void report(struct channel *channel, struct span maps)
{
	int fd = memfd_create("maps", 0);

	require(fd >= 0 && pwrite(fd, maps.ptr, maps.len, 0) == (ssize_t)maps.len);
	mappings_report_all(channel, fd);
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct channel *channel = calloc(1, sizeof *channel + SLOTS * sizeof *channel->slots);
	struct span maps = fuzz_span(data, size);
	struct perf_session session;
	struct diag diag = { 0 };
	struct folder folder;

	require(channel);
	channel->slot_count = SLOTS;
	report(channel, maps);
	for (size_t i = 0; i < channel->next_ticket; i++) {
		struct span line = { channel->slots[i].text, channel->slots[i].size };

		require(span_contains(maps, line) && span_contains(line, SPAN("x")) &&
			!span_contains(line, SPAN("\n")));
	}
	free(channel);
	require_ok(folder_init(&folder, &(struct fold_options){ 0 }, &diag));
	require_ok(perf_session_init(&session, "in", &folder.sink, &diag));
	if (running_describe_mappings((struct thread){ 1, 1 }, maps, &session, &diag) < 0)
		require(diag.text[0] != '\0');
	perf_session_free(&session);
	folder_free(&folder);
	return 0;
}
