#include "support/graphs.h"

#include "graph/builder.h"
#include "graph/query.h"
#include "graph/replay.h"
#include "graph/totals.h"

enum { BODY_SIZE_AT = 16, BLOCK_SIZE = 64 << 10, QUERIED_NODES = 16 };

int graphs_convert(const struct span *inputs, size_t count, const struct format *from,
		   struct buffer *image, struct diag *diag)
{
	struct read_options options = { .from = from };
	struct graph_builder builder;
	int rc = graph_builder_init(&builder, diag);

	for (size_t i = 0; i < count && rc == 0; i++) {
		struct input in;

		if ((rc = input_open_memory(&in, "in", inputs[i], diag)) < 0)
			break;
		rc = format_read_input(&in, &options, &builder.sink, diag);
		input_close(&in);
	}
	if (rc == 0)
		rc = graph_builder_finish(&builder, image, diag);
	graph_builder_free(&builder);
	return rc;
}

void graphs_forge_checksums(char *image, size_t len)
{
	uint64_t body = len < BODY_SIZE_AT + 8 ? 0 : load_le64(image + BODY_SIZE_AT);

	if (body > len || body + howmany(body, BLOCK_SIZE) * 8 != len)
		return;
	for (size_t at = 0; at < body; at += BLOCK_SIZE) {
		struct span block = { image + at, MIN(body - at, BLOCK_SIZE) };
		uint64_t sum = htole64(hash_bytes(block));

		memcpy(image + body + at / BLOCK_SIZE * 8, &sum, sizeof sum);
	}
}

static void add_name(struct buffer *path, const struct graph *g, uint32_t node)
{
	uint32_t function = graph_frame_function(g, graph_node_frame(g, node));

	buffer_add(path, graph_string(g, graph_function_name(g, function)));
}

static int run_queries(const struct graph *g, struct diag *diag)
{
	static const char *const endings[] = { "", ":1", "@a.c", ";absent" };
	struct buffer path = { 0 };
	struct path_weight found;
	struct query q;
	int rc = 0;

	query_init(&q, g, g->default_column, false);
	for (uint32_t node = 1; node < MIN(g->node_count, QUERIED_NODES); node++) {
		for (size_t i = 0; i < COUNT_OF(endings); i++) {
			path.len = 0;
			if (graph_node_parent(g, node) != 0) {
				add_name(&path, g, graph_node_parent(g, node));
				buffer_add_char(&path, ';');
			}
			add_name(&path, g, node);
			buffer_add(&path, span_of(endings[i]));
			rc |= query_path(&q, buffer_span(&path), &found, diag);
		}
	}
	query_free(&q);
	buffer_free(&path);
	return rc;
}

static int run_totals(const struct graph *g, struct diag *diag)
{
	struct arena arena = { 0 };
	uint32_t *groups = arena_array(&arena, g->frame_count, sizeof *groups, diag);
	struct group_total *totals = arena_zeroed(&arena, g->function_count, sizeof *totals, diag);
	int rc = groups && totals ? 0 : -1;

	for (uint32_t frame = 0; rc == 0 && frame < g->frame_count; frame++)
		groups[frame] = graph_frame_function(g, frame);
	if (rc == 0)
		graph_group_totals(g, g->default_column, groups, totals);
	arena_free(&arena);
	return rc;
}

int graphs_exercise(const struct graph *g, struct diag *diag)
{
	struct graph_builder builder;
	struct buffer image = { 0 };
	int rc = run_queries(g, diag) | run_totals(g, diag);

	if (graph_builder_init(&builder, diag) < 0 || graph_replay(g, &builder.sink, diag) < 0 ||
	    graph_builder_finish(&builder, &image, diag) < 0)
		rc = -1;
	graph_builder_free(&builder);
	buffer_free(&image);
	return rc;
}
