/* A graph file as an input, for merging. */
#include "formats/formats.h"

#include "graph/container.h"
#include "graph/replay.h"

static int read_samples(struct input *in, const struct read_options *options, struct sink *sink,
			struct diag *diag)
{
	struct graph graph;
	int rc;

	(void)options;
	if (graph_read(&graph, in, diag) < 0)
		return -1;
	rc = graph_replay(&graph, sink, diag);
	graph_close(&graph);
	return rc;
}

const struct format graph_format = {
	.name = "graph",
	.recognise = container_has_magic,
	.read_samples = read_samples,
};
