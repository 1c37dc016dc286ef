/* The accessors of graph.h hide numbers that are out of range, so this reads the arrays itself. */
#include "graph/verify.h"

#define fault(diag, ...) (diag_set(diag, __VA_ARGS__) + 1)
#define ANY_U32 ((uint64_t)UINT32_MAX + 1)

static int verify_strings(const struct graph *g, struct diag *diag)
{
	const struct packed *starts = &g->string_starts;

	if (packed_get(starts, 0) != 0 || packed_get(starts, 1) != 0)
		return fault(diag, "string 0 is not empty");
	if (packed_get(starts, g->string_count) != g->text.len)
		return fault(diag, "the strings do not end where their bytes do");
	for (uint32_t id = 1; id < g->string_count; id++)
		if (packed_get(starts, id) > packed_get(starts, id + 1) ||
		    span_compare(graph_string(g, id - 1), graph_string(g, id)) >= 0)
			return fault(diag, "string %" PRIu32 " is repeated or out of order", id);
	return 1;
}

/* Each field must be below its limit, and each row above the one before. */
static int verify_table(const char *what, const struct packed *fields, const uint64_t *limits,
			size_t field_count, struct diag *diag)
{
	for (uint32_t id = 0; id < fields[0].count; id++) {
		int order = id == 0;

		for (size_t i = 0; i < field_count; i++) {
			uint64_t value = packed_get(&fields[i], id);

			if (value >= limits[i])
				return fault(diag, "field %zu of %s %" PRIu32 " is out of range",
					     i + 1, what, id);
			if (order == 0)
				order = COMPARE(value, packed_get(&fields[i], id - 1));
		}
		if (order <= 0)
			return fault(diag, "%s %" PRIu32 " is repeated or out of order", what, id);
	}
	return 1;
}

static int verify_modules(const struct graph *g, struct diag *diag)
{
	const uint64_t limits[] = { g->string_count, g->string_count, MODULE_KINDS };

	return verify_table("module", g->module_fields, limits, COUNT_OF(limits), diag);
}

static int verify_functions(const struct graph *g, struct diag *diag)
{
	const uint64_t limits[] = { g->string_count, g->string_count, g->string_count, ANY_U32,
				    g->module_count };

	if (!verify_table("function", g->function_fields, limits, COUNT_OF(limits), diag))
		return 0;
	for (uint32_t id = 0; id < g->function_count; id++) {
		struct function function = graph_function(g, id);

		if (function.name == 0 || function.name == function.linkage)
			return fault(diag,
				     "the name of function %" PRIu32 " is empty or given twice",
				     id);
	}
	return 1;
}

static int verify_frames(const struct graph *g, struct diag *diag)
{
	const uint64_t limits[] = { g->function_count, ANY_U32, ANY_U32, ANY_U32, FRAME_FLAGS + 1 };

	return verify_table("frame", g->frame_fields, limits, COUNT_OF(limits), diag);
}

/*
 * If each node's first child follows it, and each node is followed by its next sibling or by the
 * end of its parent, then the whole is a tree in preorder.
 */
static const char *node_fault(const struct graph *g, uint32_t node)
{
	uint64_t frame = packed_get(&g->node_frames, node);
	uint32_t parent = graph_node_parent(g, node), end = graph_node_end(g, node);
	uint32_t parent_end = graph_node_end(g, parent);

	if (frame >= g->frame_count || packed_get(&g->node_ascents, node) >= node ||
	    packed_get(&g->node_descendants, node) >= g->node_count - node)
		return "has a number out of range";
	if (end > parent_end)
		return "reaches past its parent's descendants";
	if (end > node + 1 && graph_node_parent(g, node + 1) != node)
		return "is not the parent of its first descendant";
	if (end < parent_end && graph_node_parent(g, end) != parent)
		return "is not followed by a sibling";
	if (end < parent_end && packed_get(&g->node_frames, end) <= frame)
		return "has a sibling that is repeated or out of order";
	if (end == node + 1 && !graph_node_has_stack(g, node))
		return "is a leaf at which no sample ends";
	return NULL;
}

static int verify_tree(const struct graph *g, struct diag *diag)
{
	if (packed_get(&g->node_frames, 0) != 0 || packed_get(&g->node_ascents, 0) != 0 ||
	    packed_get(&g->node_descendants, 0) != g->node_count - 1)
		return fault(diag, "node 0 is not the root of all others");
	for (uint32_t node = 1; node < g->node_count; node++) {
		const char *problem = node_fault(g, node);

		if (problem)
			return fault(diag, "node %" PRIu32 " %s", node, problem);
	}
	return 1;
}

static int verify_stacks(const struct graph *g, struct diag *diag)
{
	uint64_t count = 0;

	for (uint32_t word = 0; word < g->stack_bits.count; word++) {
		if (packed_get(&g->stack_ranks, word) != count)
			return fault(diag, "the stacks before node %" PRIu32 " are miscounted",
				     word * 64);
		count += (uint64_t)__builtin_popcountll(packed_get(&g->stack_bits, word));
	}
	return count == g->stack_count ? 1 : fault(diag, "a stack is marked past the last node");
}

/* Deals the nodes out to their frames' lists, as the writer did. */
static int match_index(const struct graph *g, uint32_t *next, struct diag *diag)
{
	const struct packed *starts = &g->index_starts;

	if (packed_get(starts, 0) != 0 || packed_get(starts, g->frame_count) != g->node_count - 1)
		return fault(diag, "the index does not span the nodes");
	for (uint32_t frame = 0; frame < g->frame_count; frame++) {
		if (packed_get(starts, frame) >= packed_get(starts, frame + 1))
			return fault(diag, "frame %" PRIu32 " has no nodes", frame);
		next[frame] = graph_index_start(g, frame);
	}
	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t frame = graph_node_frame(g, node), at = next[frame]++;

		if (at >= graph_index_start(g, frame + 1) ||
		    packed_get(&g->index_nodes, at) != node - 1)
			return fault(diag, "node %" PRIu32 " is not in its place", node);
	}
	return 1;
}

static int verify_index(const struct graph *g, struct diag *diag)
{
	u32_vec next = { 0 };
	int rc = vec_resize(&next, g->frame_count, diag) < 0 ? -1 : match_index(g, next.at, diag);

	vec_free(&next);
	return rc;
}

static const char *column_fault(const struct graph *g, const struct graph_column *column)
{
	uint64_t before = packed_get(&column->sums, 0), least = before, divisor = 0;
	uint64_t left = (uint64_t)column->magnitude;

	for (uint32_t stack = 0; stack < g->stack_count; stack++) {
		uint64_t sum = packed_get(&column->sums, stack + 1), size;
		uint64_t step = MAX(sum, before) - MIN(sum, before);

		if (__builtin_mul_overflow(step, column->scale, &size) || size > left)
			return "has values that exceed its total";
		left -= size;
		divisor = greatest_common_divisor(divisor, step);
		least = MIN(least, sum);
		before = sum;
	}
	if (column->scale == 0 || divisor > 1 || (divisor == 0 && column->scale != 1))
		return "has a scale that is not the greatest common divisor of its values";
	return least == 0 ? NULL : "has sums whose least is not 0";
}

static bool columns_in_order(const struct graph *g, uint32_t second)
{
	const struct graph_column *b = &g->columns[second], *a = b - 1;
	int order = span_compare(a->type, b->type);

	if (span_equal(b->type, SPAN("samples")) && span_equal(b->unit, SPAN("count")))
		return false;
	return graph_count_column(g) == second - 1 ||
	       (order != 0 ? order : span_compare(a->unit, b->unit)) < 0;
}

static int verify_columns(const struct graph *g, struct diag *diag)
{
	for (uint32_t i = 0; i < g->column_count; i++) {
		const char *problem = i > 0 && !columns_in_order(g, i)
					      ? "is repeated or out of order"
					      : column_fault(g, &g->columns[i]);

		if (problem)
			return fault(diag, "column %" PRIu32 " %s", i, problem);
	}
	for (uint32_t stack = 0; stack < g->stack_count; stack++) {
		uint32_t i = 0;

		while (i < g->column_count &&
		       !graph_stacks_weight(&g->columns[i], stack, stack + 1))
			i++;
		if (i == g->column_count)
			return fault(diag, "stack %" PRIu32 " has no value in any column", stack);
	}
	return 1;
}

static void mark_all(bool *used, const struct packed *ids)
{
	for (uint32_t i = 0; i < ids->count; i++)
		used[packed_get(ids, i)] = true;
}

static int all_marked(const char *what, const bool *used, uint32_t count, struct diag *diag)
{
	for (uint32_t id = 0; id < count; id++)
		if (!used[id])
			return fault(diag, "%s %" PRIu32 " is not used", what, id);
	return 1;
}

/* Strings are left out, since a chunk that this release does not know may use them. */
static int verify_use(const struct graph *g, struct diag *diag)
{
	bool *modules = calloc((size_t)g->module_count + g->function_count + 1, sizeof *modules);
	bool *functions;
	int rc;

	if (!modules)
		return diag_no_memory(diag);
	functions = modules + g->module_count;
	mark_all(modules, &g->function_fields[4]);
	mark_all(functions, &g->frame_fields[0]);
	rc = all_marked("module", modules, g->module_count, diag) &&
	     all_marked("function", functions, g->function_count, diag);
	free(modules);
	return rc;
}

const struct verify_step verify_steps[] = {
	{ "strings", verify_strings },
	{ "modules", verify_modules },
	{ "functions", verify_functions },
	{ "frames", verify_frames },
	{ "tree", verify_tree },
	{ "stacks", verify_stacks },
	{ "index", verify_index },
	{ "columns", verify_columns },
	{ "use", verify_use },
	{ NULL, NULL },
};
