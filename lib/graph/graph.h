/*
 * graph.h: a graph file, used in place. Any number of threads may read one.
 *
 * Node 0 is the root and has no frame. Nodes are in preorder, so the descendants of n are the nodes
 * between n and graph_node_end(n), and its children are n + 1, graph_node_end(n + 1), and so on.
 * Strings are sorted bytewise, and modules, functions and frames by their fields in order; so equal
 * names have equal ids, and the functions of a name and the frames of a function are neighbours.
 *
 * Every id that an accessor returns is in range, whatever the file holds. Ids passed in must be.
 */
#ifndef CSG_GRAPH_GRAPH_H
#define CSG_GRAPH_GRAPH_H

#include "graph/packed.h"
#include "io/input.h"
#include "profile/profile.h"

/* The name of the leaf that stands for the callees that were pruned away. */
#define GRAPH_PRUNED_NAME SPAN("[pruned]")

struct graph_column {
	struct span type, unit;
	bool is_default; /* of one of the merged inputs */
	/* The sum of the sizes of all values, whatever their sign: what a share is a share of. */
	int64_t magnitude;

	/* Private: the values of the stacks before stack i sum to a constant + scale * sums[i]. */
	uint64_t scale;
	struct packed sums;
};

struct graph {
	const char *name; /* for messages */
	size_t size;
	uint32_t string_count, module_count, function_count, frame_count, node_count;
	uint32_t stack_count; /* nodes at which samples end */
	struct graph_column *columns;
	uint32_t column_count, default_column; /* there is at least one */
	/* As in struct recording. */
	int64_t start_ns, duration_ns, period;
	struct column period_type;
	uint64_t cut_short, lost;
	uint64_t pruned; /* if not 0, a path that the graph lacks may still have run */

	/* The rest is private. */
	struct input input;
	struct span text;
	struct packed string_starts;
	struct packed module_fields[3], function_fields[5], frame_fields[5];
	struct packed node_frames, node_ascents, node_descendants;
	struct packed stack_bits, stack_ranks;
	struct packed index_starts, index_nodes;
};

/* path ("-" for stdin) must outlive the graph. After a failure there is nothing to close. */
int graph_open(struct graph *g, const char *path, struct diag *diag);
/* The same for bytes in memory. name and image must outlive the graph. */
int graph_load(struct graph *g, const char *name, struct span image, struct diag *diag);
/* The same for the rest of an input, which must stay open and unread until graph_close. */
int graph_read(struct graph *g, struct input *in, struct diag *diag);
/* After graph_open: fails if the file has been written to since, so that answers may be wrong. */
int graph_check_unchanged(const struct graph *g, struct diag *diag);
void graph_close(struct graph *g);

/* Borrowed until graph_close. Print it by its length. */
struct span graph_string(const struct graph *g, uint32_t id);
/* Returns NO_ID if the graph has no such string. */
uint32_t graph_find_string(const struct graph *g, struct span text);
struct module graph_module(const struct graph *g, uint32_t id);
struct function graph_function(const struct graph *g, uint32_t id);
struct frame graph_frame(const struct graph *g, uint32_t id);

/* A column by "TYPE", "TYPE/UNIT" or its index; the default for NULL. The error lists them all. */
int graph_find_column(const struct graph *g, const char *name, uint32_t *column, struct diag *diag);
/* Returns NO_ID if there is none. */
uint32_t graph_column_of(const struct graph *g, struct span type, struct span unit);
/* The column "samples" in "count", or NO_ID. */
uint32_t graph_count_column(const struct graph *g);
/* The weight of an average sample. Without a count of samples, each stack stands for one. */
double graph_sample_weight(const struct graph *g, uint32_t column);

static inline uint32_t graph_frame_function(const struct graph *g, uint32_t frame)
{
	return packed_get_up_to(&g->frame_fields[0], frame, g->function_count - 1);
}

static inline uint32_t graph_function_name(const struct graph *g, uint32_t function)
{
	return packed_get_up_to(&g->function_fields[0], function, g->string_count - 1);
}

/* The first function of a name, or where it would be. */
static inline uint32_t graph_name_functions(const struct graph *g, uint32_t name)
{
	return packed_search(&g->function_fields[0], 0, g->function_count, name);
}

/* Of the frames first to end - 1, which are one function's, the first at or after the line. */
static inline uint32_t graph_line_frames(const struct graph *g, uint32_t first, uint32_t end,
					 uint64_t line)
{
	return packed_search(&g->frame_fields[1], first, end, line);
}

/* The first frame of a function, which may be function_count. The next function's end them. */
static inline uint32_t graph_function_frames(const struct graph *g, uint32_t function)
{
	return packed_search(&g->frame_fields[0], 0, g->frame_count, function);
}

/* Not for the root. */
static inline uint32_t graph_node_frame(const struct graph *g, uint32_t node)
{
	return packed_get_up_to(&g->node_frames, node, g->frame_count - 1);
}

/* Not for the root. */
static inline uint32_t graph_node_parent(const struct graph *g, uint32_t node)
{
	return node - 1 - packed_get_up_to(&g->node_ascents, node, node - 1);
}

static inline uint32_t graph_node_end(const struct graph *g, uint32_t node)
{
	return node + 1 + packed_get_up_to(&g->node_descendants, node, g->node_count - node - 1);
}

/* In a list of scattered nodes, prefetch this many ahead. */
enum { GRAPH_LOOKAHEAD = 16 };

/* A hint that the node's parent, which tends to be near it, and that one's frame will be read. */
PREFETCHER graph_caller_prefetch(const struct graph *g, uint32_t node)
{
	packed_prefetch(&g->node_frames, node);
	packed_prefetch(&g->node_ascents, node);
}

/* The same, and its end. */
PREFETCHER graph_node_prefetch(const struct graph *g, uint32_t node)
{
	graph_caller_prefetch(g, node);
	packed_prefetch(&g->node_descendants, node);
}

/* Whether samples end at the node. */
static inline bool graph_node_has_stack(const struct graph *g, uint32_t node)
{
	return packed_get(&g->stack_bits, node / 64) >> node % 64 & 1;
}

/* The first node from this one on at which samples end, or else the last of all. */
static inline uint32_t graph_next_stack(const struct graph *g, uint32_t node)
{
	uint32_t word = node / 64;
	uint64_t bits = packed_get(&g->stack_bits, word) >> node % 64 << node % 64;

	while (bits == 0 && word + 1 < g->stack_bits.count)
		bits = packed_get(&g->stack_bits, ++word);
	return bits == 0 ? g->node_count - 1
			 : MIN(word * 64 + (uint32_t)__builtin_ctzll(bits), g->node_count - 1);
}

/* How many stacks end at nodes before this one, which may be node_count. */
static inline uint32_t graph_stacks_before(const struct graph *g, uint32_t node)
{
	uint64_t earlier = packed_get(&g->stack_bits, node / 64) & (((uint64_t)1 << node % 64) - 1);
	uint64_t rank = packed_get(&g->stack_ranks, node / 64) + packed_count_ones(earlier);

	return (uint32_t)MIN(rank, g->stack_count);
}

/* The summed values of stacks first to end - 1. */
static inline int64_t graph_stacks_weight(const struct graph_column *column, uint32_t first,
					  uint32_t end)
{
	return (int64_t)(column->scale *
			 (packed_get(&column->sums, end) - packed_get(&column->sums, first)));
}

/* The weight of the samples that end at nodes first to end - 1. */
static inline int64_t graph_nodes_weight(const struct graph *g, uint32_t column, uint32_t first,
					 uint32_t end)
{
	return graph_stacks_weight(&g->columns[column], graph_stacks_before(g, first),
				   graph_stacks_before(g, end));
}

static inline int64_t graph_node_self(const struct graph *g, uint32_t column, uint32_t node)
{
	return graph_node_has_stack(g, node) ? graph_nodes_weight(g, column, node, node + 1) : 0;
}

static inline int64_t graph_node_total(const struct graph *g, uint32_t column, uint32_t node)
{
	return graph_nodes_weight(g, column, node, graph_node_end(g, node));
}

/*
 * The index lists all nodes but the root by frame, then in order. Those of a frame start at the
 * position that graph_index_start gives, and end where the next frame's start; `frame` may be
 * frame_count.
 */
static inline uint32_t graph_index_start(const struct graph *g, uint32_t frame)
{
	return packed_get_up_to(&g->index_starts, frame, g->node_count - 1);
}

static inline uint32_t graph_index_node(const struct graph *g, uint32_t position)
{
	return 1 + packed_get_up_to(&g->index_nodes, position, g->node_count - 2);
}

#endif
