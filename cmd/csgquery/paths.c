#include "verbs.h"

#include "cells.h"
#include "graph/endings.h"
#include "graph/places.h"
#include "io/output.h"
#include "thresholds.h"

enum { OPTION_DEPTH = OPTION_OWN, OPTION_CUMULATIVE };

static struct {
	uint32_t depth;
	double cumulative; /* negative if not given */
} given = { 4, -1 };

static void set_option(int option, const char *argument)
{
	if (option == OPTION_DEPTH)
		given.depth = (uint32_t)cli_number("--depth", argument, 0, UINT32_MAX);
	else
		given.cumulative = threshold_share("--cumulative", argument);
}

struct text_place {
	size_t start, len;
};

/* Each frame's text is made once, since long listings repeat the same few. */
struct speller {
	const struct graph *g;
	struct buffer texts;
	VEC(struct text_place) places; /* of each frame as a caller, then as the last */
	u32_vec frames;
};

static int spell(struct speller *s, uint32_t node, struct buffer *out, struct diag *diag)
{
	const struct graph *g = s->g;

	s->frames.len = 0;
	for (; node != 0 && (given.depth == 0 || s->frames.len < given.depth);
	     node = graph_node_parent(g, node))
		if (vec_push(&s->frames, graph_node_frame(g, node), diag) < 0)
			return -1;
	for (size_t i = s->frames.len; i-- > 0;) {
		struct text_place *text = &s->places.at[2 * (size_t)s->frames.at[i] + (i == 0)];

		if (text->len == 0) {
			struct frame frame = graph_frame(g, s->frames.at[i]);
			struct place place = { graph_function_name(g, frame.function), frame.line };

			text->start = s->texts.len;
			place_add(&s->texts, g, place, i > 0 && frame.line != 0);
			buffer_add(&s->texts, i == 0 ? SPAN("") : SPAN(" -> "));
			if (buffer_check(&s->texts, diag) < 0)
				return -1;
			text->len = s->texts.len - text->start;
		}
		buffer_add(out,
			   span_head(span_from(buffer_span(&s->texts), text->start), text->len));
	}
	return buffer_check(out, diag);
}

/* A table would hold all of a long listing in memory. */
static int print_tsv(struct request *r, struct speller *s, const struct endings *e, size_t count,
		     struct diag *diag)
{
	for (size_t i = 0; i < count; i++) {
		buffer_add_i64(&r->out, e->list.at[i].weight);
		buffer_add_char(&r->out, '\t');
		if (spell(s, e->list.at[i].node, &r->out, diag) < 0)
			return -1;
		buffer_add_char(&r->out, '\n');
		if (output_flush_some(&r->out, diag) < 0)
			return -1;
	}
	return 0;
}

static int print_table(struct request *r, struct speller *s, const struct endings *e, size_t count,
		       struct diag *diag)
{
	static const struct table_column columns[] = {
		{ .name = "self" },
		{ .name = "self_share" },
		{ .name = "cumulative" },
		{ .name = "path", .left_aligned = true },
	};
	const struct graph_column *column = &r->graph.columns[r->column];
	struct table t = { .format = r->format,
			   .columns = columns,
			   .column_count = COUNT_OF(columns) };
	struct buffer path = { 0 };
	uint64_t sum = 0;
	int rc = 0;

	for (size_t i = 0; i < count && rc == 0; i++) {
		int64_t weight = e->list.at[i].weight;

		sum += magnitude_of(weight);
		path.len = 0;
		rc = spell(s, e->list.at[i].node, &path, diag);
		table_add_weight(&t, column, weight);
		table_add_share(&t, (int64_t)sum, (int64_t)e->magnitude);
		table_add_text(&t, buffer_span(&path));
	}
	table_finish(&t, &r->out);
	buffer_free(&path);
	return rc;
}

static int print(struct request *r, const struct endings *e, struct diag *diag)
{
	size_t count = given.cumulative < 0 ? e->list.len : endings_covering(e, given.cumulative);
	struct speller s = { .g = &r->graph };
	int rc = -1;

	if (r->limit > 0 && (r->limit_given || given.cumulative < 0))
		count = MIN(count, r->limit);
	if (vec_resize(&s.places, 2 * (size_t)s.g->frame_count, diag) == 0)
		rc = (r->format == TABLE_TSV ? print_tsv : print_table)(r, &s, e, count, diag);
	buffer_free(&s.texts);
	vec_free(&s.places);
	vec_free(&s.frames);
	return rc < 0 ? -1 : e->list.len > 0 ? STATUS_YES : STATUS_NO;
}

static int run(struct request *r, struct diag *diag)
{
	struct path_nodes within = { 0 };
	struct endings e = { 0 };
	int rc = 0;

	if (r->arg_count > 0)
		rc = query_known_nodes(&r->graph, span_of(r->args[0]), r->exact, &within, diag);
	if (rc == 0)
		rc = endings_find(&r->graph, r->column, given.depth,
				  r->arg_count > 0 ? &within : NULL, &e, diag);
	if (rc == 0)
		rc = print(r, &e, diag);
	vec_free(&within.last);
	vec_free(&e.list);
	return rc;
}

static const struct option options[] = {
	{ "depth", required_argument, NULL, OPTION_DEPTH },
	{ "cumulative", required_argument, NULL, OPTION_CUMULATIVE },
	{ 0 },
};

const struct verb paths_verb = {
	.name = "paths",
	.operands = "GRAPH [PATH]",
	.summary = "the hottest call paths",
	.help = "List the paths in which most samples end, of all or of those that contain PATH.\n\n"
		"  --depth COUNT       the last so many frames; 0 for whole stacks (default 4)\n"
		"  --cumulative SHARE  as many paths as hold that share, such as 90%\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT | TAKES_EXACT,
	.default_limit = 20,
	.most_args = 1,
	.options = options,
	.set_option = set_option,
	.run = run,
};
