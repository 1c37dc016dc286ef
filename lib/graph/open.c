/* Finds the arrays of a graph file, and checks that their lengths agree. */
#include "graph/graph.h"

#include "graph/container.h"
#include "profile/sink.h"

/* Reads `arrays` arrays of one length: *count, or if that is NO_ID any, which it then stores. */
static int read_arrays(const struct graph *g, struct cursor *c, struct packed *out, size_t arrays,
		       uint32_t *count, struct diag *diag)
{
	for (size_t i = 0; i < arrays; i++) {
		if (packed_read(c, &out[i], diag) < 0)
			return -1;
		if (*count == NO_ID)
			*count = out[i].count;
		/* Numbers of no bits take no room, so a small file could claim billions. */
		if (out[i].count != *count || *count / 8 > g->size || *count >= UINT32_MAX - 1)
			return cursor_fault(c, diag, "damaged: an array has the wrong length");
	}
	return 0;
}

static int read_array(const struct graph *g, struct cursor *c, struct packed *out, uint32_t count,
		      struct diag *diag)
{
	return read_arrays(g, c, out, 1, &count, diag);
}

static int require(bool holds, const struct cursor *c, struct diag *diag)
{
	return holds ? 0 : cursor_fault(c, diag, "damaged: the tables contradict each other");
}

static int read_strings(struct graph *g, struct cursor *c, struct diag *diag)
{
	uint32_t starts = NO_ID;

	if (read_arrays(g, c, &g->string_starts, 1, &starts, diag) < 0)
		return -1;
	g->string_count = starts - 1;
	g->text = c->rest;
	return require(starts >= 2, c, diag);
}

static int read_string_id(const struct graph *g, struct cursor *c, uint32_t *id, struct diag *diag)
{
	return cursor_u32(c, id, diag) < 0 ? -1 : require(*id < g->string_count, c, diag);
}

static int read_facts(struct graph *g, struct cursor *c, struct diag *diag)
{
	if (cursor_u64(c, (uint64_t *)&g->start_ns, diag) < 0 ||
	    cursor_u64(c, (uint64_t *)&g->duration_ns, diag) < 0 ||
	    cursor_u64(c, &g->cut_short, diag) < 0 || cursor_u64(c, &g->lost, diag) < 0 ||
	    cursor_u64(c, (uint64_t *)&g->period, diag) < 0 ||
	    read_string_id(g, c, &g->period_type.type, diag) < 0)
		return -1;
	return read_string_id(g, c, &g->period_type.unit, diag);
}

static int read_modules(struct graph *g, struct cursor *c, struct diag *diag)
{
	g->module_count = NO_ID;
	return read_arrays(g, c, g->module_fields, COUNT_OF(g->module_fields), &g->module_count,
			   diag);
}

static int read_functions(struct graph *g, struct cursor *c, struct diag *diag)
{
	g->function_count = NO_ID;
	if (read_arrays(g, c, g->function_fields, COUNT_OF(g->function_fields), &g->function_count,
			diag) < 0)
		return -1;
	return require(g->function_count == 0 || g->module_count > 0, c, diag);
}

static int read_frames(struct graph *g, struct cursor *c, struct diag *diag)
{
	g->frame_count = NO_ID;
	if (read_arrays(g, c, g->frame_fields, COUNT_OF(g->frame_fields), &g->frame_count, diag) <
	    0)
		return -1;
	return require(g->frame_count == 0 || g->function_count > 0, c, diag);
}

static int read_nodes(struct graph *g, struct cursor *c, struct diag *diag)
{
	g->node_count = NO_ID;
	if (read_arrays(g, c, &g->node_frames, 1, &g->node_count, diag) < 0 ||
	    read_array(g, c, &g->node_ascents, g->node_count, diag) < 0 ||
	    read_array(g, c, &g->node_descendants, g->node_count, diag) < 0 ||
	    read_array(g, c, &g->stack_bits, g->node_count / 64 + 1, diag) < 0 ||
	    read_array(g, c, &g->stack_ranks, g->node_count / 64 + 1, diag) < 0)
		return -1;
	g->stack_count = g->node_count; /* a bound for the next line */
	g->stack_count = graph_stacks_before(g, g->node_count);
	return require(g->node_count == 1 || (g->node_count > 1 && g->frame_count > 0), c, diag);
}

static int read_index(struct graph *g, struct cursor *c, struct diag *diag)
{
	if (read_array(g, c, &g->index_starts, g->frame_count + 1, diag) < 0)
		return -1;
	return read_array(g, c, &g->index_nodes, g->node_count - 1, diag);
}

static int read_column(const struct graph *g, struct cursor *c, struct graph_column *column,
		       struct diag *diag)
{
	uint32_t type, unit;
	uint64_t flags;

	if (read_string_id(g, c, &type, diag) < 0 || read_string_id(g, c, &unit, diag) < 0 ||
	    cursor_u64(c, &flags, diag) < 0 ||
	    cursor_u64(c, (uint64_t *)&column->magnitude, diag) < 0 ||
	    cursor_u64(c, &column->scale, diag) < 0 || require(column->magnitude >= 0, c, diag) < 0)
		return -1;
	column->type = graph_string(g, type);
	column->unit = graph_string(g, unit);
	column->is_default = flags & 1;
	return read_array(g, c, &column->sums, g->stack_count + 1, diag);
}

static int read_columns(struct graph *g, struct cursor *c, struct diag *diag)
{
	uint64_t count;

	if (cursor_u64(c, &count, diag) < 0 ||
	    require(count > 0 && count <= RECORDING_MAX_COLUMNS, c, diag) < 0)
		return -1;
	g->columns = calloc(count, sizeof *g->columns);
	if (!g->columns)
		return diag_no_memory(diag);
	g->column_count = (uint32_t)count;
	for (uint32_t i = 0; i < count; i++)
		if (read_column(g, c, &g->columns[i], diag) < 0)
			return -1;
	g->default_column = g->column_count - 1;
	for (uint32_t i = 0; i < count; i++)
		if (g->columns[i].is_default)
			g->default_column = i;
	return 0;
}

static int read_chunks(struct graph *g, struct span image, struct diag *diag)
{
	/* Each needs the counts of those before it. */
	static const struct {
		const char *id;
		int (*read)(struct graph *g, struct cursor *c, struct diag *diag);
	} chunks[] = {
		{ "STRS", read_strings },   { "FACT", read_facts },   { "MODS", read_modules },
		{ "FUNC", read_functions }, { "FRAM", read_frames },  { "NODE", read_nodes },
		{ "INDX", read_index },	    { "COLS", read_columns },
	};
	struct container container;
	struct cursor c;

	g->size = image.len;
	if (container_open(&container, g->name, image, diag) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(chunks); i++)
		if (container_chunk(&container, chunks[i].id, &c, diag) < 0 ||
		    chunks[i].read(g, &c, diag) < 0)
			return -1;
	if (!container_has_chunk(&container, "PRUN"))
		return 0;
	return container_chunk(&container, "PRUN", &c, diag) < 0 ? -1
								 : cursor_u64(&c, &g->pruned, diag);
}

int graph_load(struct graph *g, const char *name, struct span image, struct diag *diag)
{
	*g = (struct graph){ .name = name };
	if (read_chunks(g, image, diag) == 0)
		return 0;
	graph_close(g);
	return -1;
}

int graph_read(struct graph *g, struct input *in, struct diag *diag)
{
	struct span image;

	if (container_read(in, &image, diag) < 0)
		return -1;
	return graph_load(g, in->name, image, diag);
}

int graph_open(struct graph *g, const char *path, struct diag *diag)
{
	struct input in;

	if (input_open(&in, path, diag) < 0)
		return -1;
	if (graph_read(g, &in, diag) < 0) {
		input_close(&in);
		return -1;
	}
	g->input = in;
	return 0;
}

void graph_close(struct graph *g)
{
	free(g->columns);
	g->columns = NULL;
	input_close(&g->input);
}
