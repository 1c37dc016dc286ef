/* paths: prints paths of 2 to 5 frames drawn from a graph's nodes, every other one made to miss. */
#include "base/random.h"
#include "cli.h"
#include "graph/graph.h"
#include "io/output.h"

static const char usage[] = "usage: paths GRAPH COUNT lines|some|bare|recursive\n";

enum kind { LINES, SOME_LINES, BARE, RECURSIVE };
enum { MOST_FRAMES = 5, MOST_DRAWS = 100000 };

static bool is_recursive(const struct graph *g, uint32_t node)
{
	uint32_t function = graph_frame_function(g, graph_node_frame(g, node));

	while ((node = graph_node_parent(g, node)) != 0)
		if (graph_frame_function(g, graph_node_frame(g, node)) == function)
			return true;
	return false;
}

/* Callee first. Returns how many. */
static size_t draw_frames(const struct graph *g, enum kind kind, uint64_t *seed, uint32_t *frames)
{
	size_t count = 0, wanted = 2 + random_below(seed, MOST_FRAMES - 1);
	uint32_t node, draws = 0;

	do
		node = 1 + random_below(seed, g->node_count - 1);
	while (kind == RECURSIVE && !is_recursive(g, node) && ++draws < MOST_DRAWS);
	for (; node != 0 && count < wanted; node = graph_node_parent(g, node))
		frames[count++] = graph_node_frame(g, node);
	if (random_below(seed, 2))
		frames[count - 1] = random_below(seed, g->frame_count);
	return count;
}

static int print_paths(const struct graph *g, uint64_t count, enum kind kind, struct diag *diag)
{
	struct buffer out = { 0 };
	uint32_t frames[MOST_FRAMES];
	uint64_t seed = 0;
	int rc = g->node_count > 1 ? 0 : diag_set(diag, "the graph is empty");

	while (rc == 0 && count-- > 0) {
		for (size_t i = draw_frames(g, kind, &seed, frames); i-- > 0;) {
			struct frame frame = graph_frame(g, frames[i]);

			buffer_add(&out, graph_string(g, graph_function_name(g, frame.function)));
			if (i > 0 && kind != BARE && (kind != SOME_LINES || random_below(&seed, 2)))
				buffer_printf(&out, ":%" PRIu32, frame.line);
			buffer_add(&out, i > 0 ? SPAN(" -> ") : SPAN("\n"));
		}
		rc = count > 0 ? output_flush_some(&out, diag) : output_flush(&out, diag);
	}
	buffer_free(&out);
	return rc;
}

int main(int argc, char **argv)
{
	static const char *const kinds[] = { "lines", "some", "bare", "recursive", NULL };
	struct graph graph;
	struct diag diag;
	int rc;

	cli_start("paths", usage, &diag);
	if (argc != 4)
		cli_usage_error("three arguments are needed");
	if (graph_open(&graph, argv[1], &diag) < 0)
		return cli_finish(-1, &diag);
	rc = print_paths(&graph, cli_number("COUNT", argv[2], 1, UINT32_MAX),
			 (enum kind)cli_choice("KIND", argv[3], kinds), &diag);
	graph_close(&graph);
	return cli_finish(rc, &diag);
}
