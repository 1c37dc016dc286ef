/* Any bytes as paths, one a line, in a graph of awkward names. */
#include "fuzz.h"
#include "graph/query.h"
#include "support/graphs.h"

static const struct graph *the_graph(void)
{
	static struct buffer image;
	static struct graph g;
	const struct span stacks = SPAN("f;g;f;g;p.h 1\nf;q.h;a::operator<< 2\n"
					"g:1;r@plt;T[a b];\"q\\ 4\nf;f;f 8\n");
	struct diag diag = { 0 };

	if (image.len == 0 && (graphs_convert(&stacks, 1, NULL, &image, &diag) < 0 ||
			       graph_load(&g, "g", buffer_span(&image), &diag) < 0))
		abort();
	return &g;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span rest = { (const char *)data, size }, line;
	const struct graph *g = the_graph();
	struct diag diag = { 0 };
	struct path_weight found;
	struct query q;

	query_init(&q, g, 0, false);
	while (span_next_line(&rest, &line))
		if (query_path(&q, line, &found, &diag) == 0 &&
		    (found.weight < 0 || found.weight > g->columns[0].magnitude ||
		     found.sampled != (found.weight > 0)))
			abort();
	if (q.unknown.count > 0)
		query_explain_unknown(&q, &diag);
	query_free(&q);
	return 0;
}
