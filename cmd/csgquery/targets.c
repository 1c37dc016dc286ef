#include "verbs.h"

#include "cells.h"
#include "graph/targets.h"

/* How much of a site the text shows, unless all is asked for. */
enum { CONTEXTS_SHOWN = 3, DIRECT_CONTEXTS_SHOWN = 8, TARGETS_SHOWN = 3 };

static uint32_t depth = 1;
static bool only_direct;

static void add_row(struct table *t, const struct request *r, const struct places *p,
		    const struct call_target *row)
{
	static const char *const verdicts[] = { [TARGET_STAYS] = "-",
						[TARGET_DIRECT] = "always",
						[TARGET_DIRECT_IN_CONTEXT] = "here" };
	const struct graph_column *column = &r->graph.columns[r->column];
	struct buffer path = { 0 };

	table_add_weight(t, column, row->weight);
	table_add_share(t, row->weight, row->context_weight);
	table_add_text(t, span_of(verdicts[row->verdict]));
	table_add_text(t, row->recorded ? SPAN("recorded") : SPAN("inferred"));
	if (r->format != TABLE_TEXT) {
		table_add_path(t, p, row->context ? graph_node_parent(p->graph, row->context) : 0,
			       depth - 1, PATH_ALL_LINES);
		table_add_path(t, p, graph_node_parent(p->graph, row->node), 0, PATH_ALL_LINES);
		table_add_text(t, graph_string(p->graph, row->name));
		return;
	}
	buffer_add_repeated(&path, ' ', row->context ? 2 : 0);
	places_add_path(&path, p, row->node, row->context ? depth + 1 : 1, PATH_CALLER_LINES);
	table_add_spelled(t, &path);
}

static bool is_telling(const struct call_target *row, size_t contexts_before)
{
	if (row->verdict == TARGET_DIRECT_IN_CONTEXT)
		return only_direct || contexts_before <= DIRECT_CONTEXTS_SHOWN;
	/* A site's only context would repeat its overall rows. */
	return row->context == 0 ||
	       (row->context_weight != row->site_weight && contexts_before <= CONTEXTS_SHOWN);
}

static void add_rows(struct table *t, const struct request *r, const struct places *p,
		     const call_targets *list)
{
	bool abridged = r->format == TABLE_TEXT && r->limit != 0;
	const struct call_target *previous = NULL;
	size_t sites = 0, contexts = 0, targets = 0;

	for (const struct call_target *row = list->at; row && row < list->at + list->len; row++) {
		/* A site that is direct overall needs no row for each context that agrees. */
		if (only_direct &&
		    row->verdict != (row->context ? TARGET_DIRECT_IN_CONTEXT : TARGET_DIRECT))
			continue;
		if (!previous || row->site != previous->site) {
			if (r->limit != 0 && sites++ == r->limit)
				break;
			contexts = targets = 0;
		} else if (row->context != previous->context) {
			contexts++;
			targets = 0;
		}
		previous = row;
		if (!abridged || (is_telling(row, contexts) && targets++ < TARGETS_SHOWN))
			add_row(t, r, p, row);
	}
}

static int run(struct request *r, struct diag *diag)
{
	bool is_text = r->format == TABLE_TEXT;
	const struct table_column columns[] = {
		{ .name = "weight" },
		{ .name = "share", .not_in_tsv = true },
		{ .name = "part" },
		{ .name = "direct", .left_aligned = true },
		{ .name = "evidence", .left_aligned = true },
		{ .name = is_text ? "path" : "context", .left_aligned = true },
		{ .name = "site" },
		{ .name = "target" },
	};
	struct table table = { .format = r->format,
			       .columns = columns,
			       .column_count = COUNT_OF(columns) - (is_text ? 2 : 0) };
	call_targets list = { 0 };
	struct places places;
	int rc = places_init(&places, &r->graph, diag);

	if (rc == 0)
		rc = targets_list(&places, r->column, depth, &list, diag);
	if (rc == 0)
		add_rows(&table, r, &places, &list);
	if (rc == 0 && list.len == 0)
		cli_note("%s marks no call as indirect, and has no line with several callees",
			 r->graph.name);
	table_finish(&table, &r->out);
	vec_free(&list);
	places_free(&places);
	return rc;
}

static void set_option(int option, const char *argument)
{
	if (option == OPTION_OWN)
		depth = (uint32_t)cli_number("--depth", argument, 0, PLACES_MAX_CALLERS - 1);
	else
		only_direct = true;
}

const struct verb targets_verb = {
	.name = "targets",
	.operands = "GRAPH",
	.summary = "where indirect calls go, by context",
	.help = "List the targets of indirect call sites, overall and by context, and say which\n"
		"could be called directly: always, or only here. -n counts sites.\n\n"
		"  --depth COUNT       the callers that make up a context (default 1)\n"
		"  --direct            only the targets that could be called directly\n",
	.shared = TAKES_COLUMN | TAKES_FORMAT | TAKES_LIMIT,
	.default_limit = 10,
	.options = (const struct option[]){ { "depth", required_argument, NULL, OPTION_OWN },
					    { "direct", no_argument, NULL, OPTION_OWN + 1 },
					    { 0 } },
	.set_option = set_option,
	.run = run,
};
