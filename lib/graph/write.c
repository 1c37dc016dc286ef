/* Writes the chunks that csg(5) specifies. */
#include "graph/layout.h"

#include "graph/container.h"
#include "graph/packed.h"

enum { REQUIRED_CHUNKS = 8 };

struct writer {
	struct container_writer container;
	struct buffer *out;
	struct layout *layout;
	uint32_t *stack_order; /* the tree's stacks, by their rank in the file */
	uint32_t stack_count;
};

static int write_strings(struct writer *w, struct diag *diag)
{
	const struct ranked_table *table = &w->layout->ranking.strings;
	const struct profile *profile = w->layout->profile;
	uint64_t *starts = arena_zeroed(&w->layout->arena, table->count + 1, sizeof *starts, diag);

	if (!starts)
		return -1;
	for (uint32_t i = 0; i < table->count; i++)
		starts[i + 1] = starts[i] + profile_string(profile, table->rows[i]).len;
	container_start_chunk(&w->container, "STRS");
	packed_write_u64(w->out, starts, table->count + 1);
	for (uint32_t i = 0; i < table->count; i++)
		buffer_add(w->out, profile_string(profile, table->rows[i]));
	return 0;
}

static void write_column_names(struct writer *w, const struct column *column)
{
	buffer_add_le(w->out, w->layout->ranking.strings.rank[column->type], 4);
	buffer_add_le(w->out, w->layout->ranking.strings.rank[column->unit], 4);
}

static void write_facts(struct writer *w)
{
	const struct recording *facts = &w->layout->tree->facts;

	container_start_chunk(&w->container, "FACT");
	buffer_add_le(w->out, (uint64_t)facts->start_ns, 8);
	buffer_add_le(w->out, (uint64_t)facts->duration_ns, 8);
	buffer_add_le(w->out, facts->cut_short, 8);
	buffer_add_le(w->out, facts->lost, 8);
	buffer_add_le(w->out, (uint64_t)facts->period, 8);
	write_column_names(w, &facts->period_type);
}

static void write_table(struct writer *w, const char *id, const struct ranked_table *table)
{
	container_start_chunk(&w->container, id);
	for (uint32_t field = 0; field < table->fields; field++)
		packed_write_u32(w->out, table->rows + field, table->count, table->fields + 1);
}

/* Leaves in l->scratch the frame at each position. */
static void list_frames(struct layout *l)
{
	l->scratch[0] = 0;
	for (size_t n = 1; n < l->tree->parents.len; n++)
		if (l->size[n] != 0)
			l->scratch[l->position[n]] =
				l->ranking.frames.rank[calltree_frame(l->tree, n)];
}

static void write_tree(struct writer *w)
{
	struct layout *l = w->layout;
	const uint32_t *parents = l->tree->parents.at;
	size_t count = l->tree->parents.len;

	container_start_chunk(&w->container, "NODE");
	list_frames(l);
	packed_write_u32(w->out, l->scratch, l->node_count, 1);
	for (size_t n = 1; n < count; n++)
		if (l->size[n] != 0)
			l->scratch[l->position[n]] = l->position[n] - l->position[parents[n]] - 1;
	packed_write_u32(w->out, l->scratch, l->node_count, 1);
	for (size_t n = 0; n < count; n++)
		if (l->size[n] != 0)
			l->scratch[l->position[n]] = l->size[n] - 1;
	packed_write_u32(w->out, l->scratch, l->node_count, 1);
}

static int write_stack_marks(struct writer *w, struct diag *diag)
{
	struct layout *l = w->layout;
	const u32_vec *ends = &l->tree->stack_nodes;
	size_t words = l->node_count / 64 + 1;
	uint64_t *bits = arena_zeroed(&l->arena, 2 * words, sizeof *bits, diag), *ranks;

	w->stack_order = arena_array(&l->arena, ends->len, sizeof *w->stack_order, diag);
	if (!bits || !w->stack_order)
		return -1;
	ranks = bits + words;
	for (uint32_t stack = 0; stack < ends->len; stack++) {
		uint32_t at = l->position[ends->at[stack]];

		if (!layout_keeps_stack(l, stack))
			continue;
		bits[at / 64] |= (uint64_t)1 << at % 64;
		l->scratch[at] = stack;
	}
	for (size_t word = 0; word < words; word++) {
		ranks[word] = w->stack_count;
		for (uint64_t left = bits[word]; left != 0; left &= left - 1)
			w->stack_order[w->stack_count++] =
				l->scratch[word * 64 + __builtin_ctzll(left)];
	}
	packed_write_u64(w->out, bits, words);
	packed_write_u64(w->out, ranks, words);
	return 0;
}

/* Nothing needs the sizes after this, so the index takes their place. */
static int write_index(struct writer *w, struct diag *diag)
{
	struct layout *l = w->layout;
	uint32_t frame_count = l->ranking.frames.count;
	uint32_t *next = arena_zeroed(&l->arena, frame_count + 1, sizeof *next, diag);

	if (!next)
		return -1;
	list_frames(l);
	for (uint32_t n = 1; n < l->node_count; n++)
		next[l->scratch[n] + 1]++;
	for (uint32_t frame = 0; frame < frame_count; frame++)
		next[frame + 1] += next[frame];
	container_start_chunk(&w->container, "INDX");
	packed_write_u32(w->out, next, frame_count + 1, 1);
	for (uint32_t n = 1; n < l->node_count; n++)
		l->size[next[l->scratch[n]]++] = n - 1;
	packed_write_u32(w->out, l->size, l->node_count - 1, 1);
	return 0;
}

/* Timer samples are multiples of their period, which the scale takes out of every number. */
static void write_sums(struct writer *w, const struct calltree_column *column, uint64_t *sums)
{
	int64_t sum = 0, least = 0;
	uint64_t scale = 0;

	sums[0] = 0;
	/* A loop of its own, so that its cache misses overlap. */
	for (uint32_t i = 0; i < w->stack_count; i++)
		sums[i + 1] = (uint64_t)calltree_value(column, w->stack_order[i]);
	for (uint32_t i = 0; i < w->stack_count; i++) {
		int64_t value = (int64_t)sums[i + 1];

		if (scale != 1 && magnitude_of(value) != scale)
			scale = greatest_common_divisor(scale, magnitude_of(value));
		sum += value;
		least = MIN(least, sum);
		sums[i + 1] = (uint64_t)sum;
	}
	scale = MAX(scale, 1);
	if (scale > 1 || least < 0)
		for (uint32_t i = 0; i <= w->stack_count; i++)
			sums[i] = (sums[i] - (uint64_t)least) / scale;
	buffer_add_le(w->out, scale, 8);
	packed_write_u64(w->out, sums, (size_t)w->stack_count + 1);
}

static int write_columns(struct writer *w, struct diag *diag)
{
	struct layout *l = w->layout;
	uint64_t *sums = arena_array(&l->arena, (size_t)w->stack_count + 1, sizeof *sums, diag);

	if (!sums)
		return -1;
	container_start_chunk(&w->container, "COLS");
	buffer_add_le(w->out, l->columns->len, 8);
	for (size_t i = 0; i < l->columns->len; i++) {
		const struct calltree_column *column = &l->tree->columns.at[l->columns->at[i]];

		write_column_names(w, profile_column(l->profile, l->columns->at[i]));
		buffer_add_le(w->out, column->is_default, 8);
		buffer_add_le(w->out, column->magnitude, 8);
		write_sums(w, column, sums);
	}
	return 0;
}

int layout_write(struct layout *l, struct buffer *image, struct diag *diag)
{
	struct writer w = { .out = image, .layout = l };
	uint64_t pruned = l->tree->facts.pruned;

	container_begin(&w.container, image, REQUIRED_CHUNKS + (pruned > 0));
	if (write_strings(&w, diag) < 0)
		return -1;
	write_facts(&w);
	write_table(&w, "MODS", &l->ranking.modules);
	write_table(&w, "FUNC", &l->ranking.functions);
	write_table(&w, "FRAM", &l->ranking.frames);
	write_tree(&w);
	if (write_stack_marks(&w, diag) < 0 || write_index(&w, diag) < 0 ||
	    write_columns(&w, diag) < 0)
		return -1;
	if (pruned > 0) {
		container_start_chunk(&w.container, "PRUN");
		buffer_add_le(image, pruned, 8);
	}
	return container_finish(&w.container, diag);
}
