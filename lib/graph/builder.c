#include "graph/builder.h"

#include <malloc.h>

#include "graph/layout.h"
#include "io/output.h"

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	return calltree_add_sample(&((struct graph_builder *)sink)->tree, sample, diag);
}

/* Lists the columns that so many inputs have, of those from `least` to `most`. */
static size_t list_columns(const struct graph_builder *b, size_t least, size_t most,
			   struct buffer *list)
{
	size_t count = 0;

	for (uint32_t id = 0; id < b->tree.columns.len; id++) {
		const struct column *column = profile_column(&b->profile, id);

		if (b->tree.columns.at[id].inputs >= least && b->tree.columns.at[id].inputs <= most)
			buffer_printf(list, "%s%s/%s", count++ > 0 ? ", " : "",
				      profile_string(&b->profile, column->type).ptr,
				      profile_string(&b->profile, column->unit).ptr);
	}
	return count;
}

static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct graph_builder *b = (struct graph_builder *)sink;
	struct buffer before = { 0 }, after = { 0 };
	int rc;

	list_columns(b, b->tree.inputs, SIZE_MAX, &before);
	rc = calltree_end_input(&b->tree, &b->profile, recording, diag);
	if (rc == 0 && list_columns(b, b->tree.inputs, SIZE_MAX, &after) == 0)
		rc = diag_set(diag, "cannot be merged: it has none of the columns so far (%s)",
			      buffer_text(&before));
	buffer_free(&before);
	buffer_free(&after);
	return rc;
}

int graph_builder_init(struct graph_builder *b, struct diag *diag)
{
	*b = (struct graph_builder){ .sink = { &b->profile, add_sample, end_input } };
	return profile_init(&b->profile, diag);
}

static bool is_sample_count(const struct profile *p, const struct column *column)
{
	return span_equal(profile_string(p, column->type), SPAN("samples")) &&
	       span_equal(profile_string(p, column->unit), SPAN("count"));
}

/* The count first and the rest by name, which is also the order of Go's own profiles. */
static int compare_columns(const void *left, const void *right, void *context)
{
	const struct profile *p = context;
	const struct column *a = profile_column(p, *(const uint32_t *)left);
	const struct column *b = profile_column(p, *(const uint32_t *)right);
	int order = COMPARE(is_sample_count(p, b), is_sample_count(p, a));

	return order != 0 ? order : profile_compare_columns(p, a, b);
}

static int choose_columns(struct graph_builder *b, u32_vec *columns, struct diag *diag)
{
	struct buffer dropped = { 0 };

	for (uint32_t id = 0; id < b->tree.columns.len; id++)
		if (b->tree.columns.at[id].inputs == b->tree.inputs &&
		    vec_push(columns, id, diag) < 0)
			return -1;
	if (columns->len == 0 || columns->len > RECORDING_MAX_COLUMNS)
		return diag_set(diag, "a graph has 1 to %d columns, not %zu", RECORDING_MAX_COLUMNS,
				columns->len);
	qsort_r(columns->at, columns->len, sizeof *columns->at, compare_columns, &b->profile);
	if (list_columns(b, 1, b->tree.inputs - 1, &dropped) > 0)
		diag_warn(diag, "left out the columns that only some inputs have: %s",
			  buffer_text(&dropped));
	buffer_free(&dropped);
	return 0;
}

int graph_builder_finish(struct graph_builder *b, struct buffer *image, struct diag *diag)
{
	u32_vec columns = { 0 };
	struct layout layout = { .profile = &b->profile, .tree = &b->tree, .columns = &columns };
	int rc = -1;

	calltree_seal(&b->tree);
	/* Many inputs leave holes in the heap that are too small for the layout. */
	if (b->tree.inputs > 1)
		malloc_trim(0);
	if (choose_columns(b, &columns, diag) == 0 && layout_compute(&layout, diag) == 0)
		rc = layout_write(&layout, image, diag);
	arena_free(&layout.arena);
	vec_free(&columns);
	return rc;
}

int graph_builder_save(struct graph_builder *b, const char *path, struct diag *diag)
{
	struct buffer image = { 0 };
	int rc = graph_builder_finish(b, &image, diag);

	if (rc == 0)
		rc = output_save(path, buffer_span(&image), OUTPUT_BINARY, diag);
	buffer_free(&image);
	return rc;
}

void graph_builder_free(struct graph_builder *b)
{
	calltree_free(&b->tree);
	profile_free(&b->profile);
}
