#include "merge.h"

#include <math.h>

#include "cli.h"
#include "list.h"

static int read_into(struct merge *m, char *path, struct graph_builder *b, struct diag *diag)
{
	return format_read_files(&path, 1, &m->read, label_filter_before(&m->labels, &b->sink),
				 diag);
}

/* Empties the builder into *image, which *g then reads. */
static int finish_graph(struct graph_builder *b, const char *name, struct buffer *image,
			struct graph *g, struct diag *diag)
{
	if (graph_builder_finish(b, image, diag) < 0)
		return -1;
	graph_builder_free(b);
	if (graph_builder_init(b, diag) < 0)
		return -1;
	return graph_load(g, name, buffer_span(image), diag);
}

static int add_scaled(struct merge *m, const struct graph *g, struct diag *diag)
{
	struct replay_changes changes = { .scale = m->scale };

	/* An input without weight gives a denominator of 0, and stays as it is. */
	if (m->normal_total > 0)
		changes.scale =
			(struct ratio){ m->normal_total, g->columns[g->default_column].magnitude };
	if (graph_replay_changed(g, &changes, &m->sum.sink, diag) < 0)
		return diag_locate(diag, DIAG_FILE, g->name, 0);
	return 0;
}

/* The input becomes a graph first, so that rounding does not depend on the order of its samples. */
static int merge_scaled(struct merge *m, const char *path, struct diag *diag)
{
	struct buffer image = { 0 };
	struct graph_builder one;
	struct graph g;
	int rc = -1;

	if (graph_builder_init(&one, diag) == 0 && read_into(m, (char *)path, &one, diag) == 0 &&
	    finish_graph(&one, strcmp(path, "-") == 0 ? "stdin" : path, &image, &g, diag) == 0) {
		rc = add_scaled(m, &g, diag);
		graph_close(&g);
	}
	graph_builder_free(&one);
	buffer_free(&image);
	return rc;
}

int merge_file(struct merge *m, const char *path, struct diag *diag)
{
	if (m->scale.denominator != 0 || m->normal_total != 0)
		return merge_scaled(m, path, diag);
	return read_into(m, (char *)path, &m->sum, diag);
}

static int merge_listed(struct merge *m, struct input *in, struct diag *diag)
{
	struct file_list list;
	const char *name;
	int rc;

	if (file_list_init(&list, in, diag) < 0)
		return -1;
	while ((rc = file_list_next(&list, &name, diag)) > 0 &&
	       (rc = merge_file(m, name, diag)) == 0)
		continue;
	file_list_free(&list);
	return rc;
}

int merge_list(struct merge *m, const char *path, struct diag *diag)
{
	struct input in;
	int rc;

	if (input_open(&in, path, diag) < 0)
		return -1;
	rc = merge_listed(m, &in, diag);
	input_close(&in);
	return rc;
}

static int add_pruned(struct merge *m, const struct graph *g, struct diag *diag)
{
	const struct graph_column *column = &g->columns[g->default_column];
	double least = ceil((double)column->magnitude * m->prune_percent / 100);
	struct replay_changes changes = { .least_weight = (uint64_t)least };

	if (graph_node_total(g, g->default_column, 0) != column->magnitude)
		return diag_set(diag, "a graph with negative weights cannot be pruned");
	if (graph_replay_changed(g, &changes, &m->sum.sink, diag) < 0)
		return -1;
	cli_note("pruned %" PRIu64 " of %" PRIu32 " stacks", m->sum.tree.facts.pruned - g->pruned,
		 g->stack_count);
	return 0;
}

static int prune(struct merge *m, struct diag *diag)
{
	struct buffer image = { 0 };
	struct graph g;
	int rc = finish_graph(&m->sum, "the merged graph", &image, &g, diag);

	if (rc == 0) {
		rc = add_pruned(m, &g, diag);
		graph_close(&g);
	}
	buffer_free(&image);
	return rc;
}

static void report(const struct merge *m)
{
	const struct label_filter *labels = &m->labels;

	for (size_t i = 0; i < labels->rules.len; i++)
		if (!labels->rules.at[i].key_seen)
			cli_note("no sample has the label '%.*s'",
				 SPAN_SHOWN(labels->rules.at[i].key));
	if (labels->left_out > 0)
		cli_note("left out %" PRIu64 " of %" PRIu64 " sample records by their labels",
			 labels->left_out, labels->samples);
	for (size_t i = 0; i < m->binaries.binaries.len; i++) {
		const struct shelved_binary *given = &m->binaries.binaries.at[i];

		if (!given->is_used)
			cli_note(
				"%s: not used: no mapping with unnamed addresses has its build id, "
				"or its name and no build id",
				given->name);
	}
	if (m->sum.tree.stack_nodes.len == 0)
		cli_note("the input holds no samples, so the graph is empty");
}

int merge_save(struct merge *m, const char *path, struct diag *diag)
{
	if (m->sum.tree.inputs == 0)
		return diag_set(diag, "the list names no file");
	report(m);
	if (m->prune_percent > 0 && prune(m, diag) < 0)
		return -1;
	return graph_builder_save(&m->sum, path, diag);
}

void merge_free(struct merge *m)
{
	graph_builder_free(&m->sum);
	label_filter_free(&m->labels);
	shelf_free(&m->binaries);
}
