#include "libcsg/csg.h"

#include <stdio.h>

#include "graph/query.h"

struct csg_graph {
	struct graph graph;
	struct input input;
	struct csg_column *columns;
	struct arena arena;
};

struct csg_query {
	struct query query;
	int64_t total;
	struct buffer path;
	struct path_parts parts;
};

static int report(const struct diag *diag, struct csg_error *error)
{
	if (error)
		snprintf(error->text, sizeof error->text, "%s", diag->text);
	return -1;
}

const char *csg_version(void)
{
	return CSG_VERSION;
}

static int list_columns(struct csg_graph *g, struct diag *diag)
{
	g->columns = arena_array(&g->arena, g->graph.column_count, sizeof *g->columns, diag);
	if (!g->columns)
		return -1;
	for (uint32_t i = 0; i < g->graph.column_count; i++) {
		const struct graph_column *column = &g->graph.columns[i];

		g->columns[i] = (struct csg_column){
			.type = arena_copy(&g->arena, column->type, diag),
			.unit = arena_copy(&g->arena, column->unit, diag),
			.total = column->magnitude,
			.is_default = i == g->graph.default_column,
		};
		if (!g->columns[i].type || !g->columns[i].unit)
			return -1;
	}
	return 0;
}

/* Reads `image`, or if that is NULL the file of the name. */
static int load(struct csg_graph *g, const char *name, const struct span *image, struct diag *diag)
{
	name = arena_copy(&g->arena, span_of(name), diag);
	if (!name ||
	    (image ? input_open_memory(&g->input, name, *image, diag)
		   : input_open(&g->input, name, diag)) < 0 ||
	    graph_read(&g->graph, &g->input, diag) < 0)
		return -1;
	return list_columns(g, diag);
}

static struct csg_graph *open_graph(const char *name, const struct span *image,
				    struct csg_error *error)
{
	struct csg_graph *g = calloc(1, sizeof *g);
	struct diag diag = { 0 };

	if ((g ? load(g, name, image, &diag) : diag_no_memory(&diag)) == 0)
		return g;
	report(&diag, error);
	csg_close(g);
	return NULL;
}

struct csg_graph *csg_open(const char *path, struct csg_error *error)
{
	return open_graph(path, NULL, error);
}

struct csg_graph *csg_open_memory(const void *bytes, size_t size, struct csg_error *error)
{
	return open_graph("memory", &(struct span){ size > 0 ? bytes : "", size }, error);
}

void csg_close(struct csg_graph *graph)
{
	if (!graph)
		return;
	graph_close(&graph->graph);
	input_close(&graph->input);
	arena_free(&graph->arena);
	free(graph);
}

const struct csg_column *csg_column_at(const struct csg_graph *graph, size_t index)
{
	return index < graph->graph.column_count ? &graph->columns[index] : NULL;
}

static int start_query(struct csg_query *q, const struct graph *g, const char *column,
		       unsigned flags, struct diag *diag)
{
	uint32_t index;

	if (flags & ~CSG_EXACT)
		return diag_set(diag, "unknown flags %#x", flags & ~CSG_EXACT);
	if (graph_find_column(g, column, &index, diag) < 0)
		return -1;
	query_init(&q->query, g, index, flags & CSG_EXACT);
	q->total = g->columns[index].magnitude;
	return 0;
}

struct csg_query *csg_query_new(const struct csg_graph *graph, const char *column, unsigned flags,
				struct csg_error *error)
{
	struct csg_query *q = calloc(1, sizeof *q);
	struct diag diag = { 0 };

	if ((q ? start_query(q, &graph->graph, column, flags, &diag) : diag_no_memory(&diag)) == 0)
		return q;
	report(&diag, error);
	free(q);
	return NULL;
}

void csg_query_free(struct csg_query *query)
{
	if (!query)
		return;
	query_free(&query->query);
	buffer_free(&query->path);
	path_parts_free(&query->parts);
	free(query);
}

static int ask(struct csg_query *q, struct span path, struct csg_answer *answer, struct diag *diag)
{
	struct path_weight found;

	if (query_path(&q->query, path, &found, diag) < 0)
		return -1;
	*answer = (struct csg_answer){
		.weight = found.weight,
		.share = q->total > 0 ? (double)found.weight / (double)q->total : 0,
		.sampled = found.sampled,
	};
	return 0;
}

int csg_query_path(struct csg_query *query, const char *path, struct csg_answer *answer,
		   struct csg_error *error)
{
	struct diag diag = { 0 };

	return ask(query, span_of(path), answer, &diag) < 0 ? report(&diag, error) : 0;
}

static int add_frame(struct csg_query *q, const struct csg_frame *frame, struct diag *diag)
{
	if (!frame->name || !*frame->name)
		return diag_set(diag, "a frame has no name");
	if ((unsigned)frame->place > CSG_OFFSET || (frame->place == CSG_LINE && frame->line < 0))
		return diag_set(diag, "the frame of '%s' has an impossible place", frame->name);
	/* A bare f:15 could be the whole name of another function. */
	path_add_quoted(&q->path, span_of(frame->name));
	if (frame->file && *frame->file) {
		buffer_add_char(&q->path, '@');
		buffer_add(&q->path, span_of(frame->file));
	}
	if (frame->place != CSG_ANY_LINE) {
		buffer_add_char(&q->path, ':');
		buffer_add_repeated(&q->path, '+', frame->place == CSG_OFFSET && frame->line >= 0);
		buffer_add_i64(&q->path, frame->line);
	}
	return 0;
}

/* Spells the frames as a path, so that both ways of asking share one resolver and its cache. */
static int spell(struct csg_query *q, const struct csg_frame *frames, size_t count,
		 struct diag *diag)
{
	if (count == 0)
		return diag_set(diag, "a path needs at least one frame");
	q->path.len = 0;
	for (size_t i = 0; i < count; i++) {
		buffer_add(&q->path, i > 0 ? SPAN(" -> ") : SPAN(""));
		if (add_frame(q, &frames[i], diag) < 0)
			return -1;
	}
	if (buffer_check(&q->path, diag) < 0 ||
	    path_split(&q->parts, buffer_span(&q->path), diag) < 0)
		return -1;
	if (q->parts.frames.len != count)
		return diag_set(diag,
				"a file's name holds a separator or a stray bracket in '%.*s'",
				SPAN_SHOWN(buffer_span(&q->path)));
	return 0;
}

int csg_query_frames(struct csg_query *query, const struct csg_frame *frames, size_t count,
		     struct csg_answer *answer, struct csg_error *error)
{
	struct diag diag = { 0 };

	if (spell(query, frames, count, &diag) < 0 ||
	    ask(query, buffer_span(&query->path), answer, &diag) < 0)
		return report(&diag, error);
	return 0;
}
