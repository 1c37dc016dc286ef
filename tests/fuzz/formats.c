/* Any bytes as an input. FUZZ_FORMAT names their format; without it, that is recognised. */
#include <stdio.h>

#include "bench/grouping.h"
#include "support/graphs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const struct diag *diag)
{
	if (holds)
		return;
	fprintf(stderr, "%s\n", diag->text);
	abort();
}

/* As benchmark results, in whichever format they are recognised to be. */
static void read_results(struct span content)
{
	const struct grouping_options options = { "*", ".config", ".fullname", ".file", "" };
	struct diag diag = { 0 };
	struct grouping *grouping = grouping_new(&options, &diag);
	struct record_sink *sink =
		grouping ? grouping_start_input(grouping, SPAN("in"), &diag) : NULL;
	struct input in;

	require(sink != NULL, &diag);
	if (input_open_memory(&in, "in", content, &diag) == 0) {
		require(format_read_records(&in, NULL, sink, &diag) == 0 || diag.located, &diag);
		input_close(&in);
	}
	grouping_free(grouping);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("FUZZ_FORMAT");
	const struct format *from = NULL;
	struct buffer image = { 0 };
	struct diag diag = { 0 };
	char *bytes = malloc(MAX(size, 1));
	struct span content = { bytes, size };
	struct graph g;

	if (!bytes)
		abort();
	if (name && *name)
		require((from = format_named(name, &diag)) != NULL, &diag);
	memcpy(bytes, data, size);
	if (!from)
		read_results(content);
	/* Hardly a changed graph would get past its checksums. */
	graphs_forge_checksums(bytes, size);
	if (graph_load(&g, "in", content, &diag) == 0) {
		graphs_exercise(&g, &diag);
		graph_close(&g);
	}
	diag = (struct diag){ 0 };
	if (graphs_convert(&content, 1, from, &image, &diag) < 0) {
		require(diag.text[0] != '\0', &diag);
	} else {
		require(graph_load(&g, "out", buffer_span(&image), &diag) == 0, &diag);
		graphs_exercise(&g, &diag);
		graph_close(&g);
	}
	buffer_free(&image);
	free(bytes);
	return 0;
}
