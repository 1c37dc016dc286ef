/* Any bytes as an input. FUZZ_FORMAT names their format; without it, that is recognised. */
#include <stdio.h>

#include "support/graphs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const struct diag *diag)
{
	if (holds)
		return;
	fprintf(stderr, "%s\n", diag->text);
	abort();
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
