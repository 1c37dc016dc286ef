#include "graph/outline.h"

#include "graph/tally.h"

/* By total alone, the wrappers near the root would crowd out the functions that do the work. */
#define SELF_IMPORTANCE 4.0

struct name_facts {
	struct tally_row total;
	int64_t self;
	uint32_t rank; /* 1 + its index among the functions that are kept, or 0 */
	bool in_focus;
};

struct sketch {
	const struct places *places;
	i64_vec totals; /* by node, of the samples that count */
	VEC(struct name_facts) names;
	/* By the ranks of both ends; the caller's is doubled, + 1 if it skips. */
	struct tally arrows;
	struct tally edges; /* by arrow and by the row in `lines` */
	struct tally lines;
};

static void count_samples(struct sketch *s, uint32_t column, uint32_t first, uint32_t end)
{
	for (uint32_t node = first; node < end; node++) {
		s->totals.at[node] = graph_node_self(s->places->graph, column, node);
		add_wrapping(&s->names.at[places_node_name(s->places, node)].self,
			     s->totals.at[node]);
	}
}

static void weigh_names(struct sketch *s, uint32_t column, const u32_vec *focus)
{
	const struct graph *g = s->places->graph;
	uint32_t covered_to = 0;

	if (!focus)
		count_samples(s, column, 1, g->node_count);
	for (size_t i = 0; focus && i < focus->len; i++) {
		s->names.at[places_node_name(s->places, focus->at[i])].in_focus = true;
		if (focus->at[i] < covered_to)
			continue;
		covered_to = graph_node_end(g, focus->at[i]);
		count_samples(s, column, focus->at[i], covered_to);
	}
	for (uint32_t node = g->node_count - 1; node > 0; node--)
		add_wrapping(&s->totals.at[graph_node_parent(g, node)], s->totals.at[node]);
	for (uint32_t node = 1; node < g->node_count; node++) {
		struct tally_row *total = &s->names.at[places_node_name(s->places, node)].total;

		tally_count(total, node, graph_node_end(g, node), s->totals.at[node]);
	}
}

static double importance(const struct outline_function *f)
{
	return (double)magnitude_of(f->total) + SELF_IMPORTANCE * (double)magnitude_of(f->self);
}

static int compare_functions(const void *left, const void *right)
{
	const struct outline_function *a = left, *b = right;
	int order = COMPARE(importance(b), importance(a));

	if (a->in_focus != b->in_focus)
		return COMPARE(b->in_focus, a->in_focus);
	return order != 0 ? order : COMPARE(a->name, b->name);
}

static int choose_functions(struct sketch *s, size_t limit, struct outline *out, struct diag *diag)
{
	for (uint32_t name = 0; name < s->names.len; name++) {
		const struct name_facts *facts = &s->names.at[name];
		struct outline_function f = { name, facts->in_focus, facts->self,
					      facts->total.weight };

		if (importance(&f) > 0 && vec_push(&out->functions, f, diag) < 0)
			return -1;
	}
	vec_sort(&out->functions, compare_functions);
	if (limit != 0)
		out->functions.len = MIN(out->functions.len, limit);
	for (uint32_t i = 0; i < out->functions.len; i++)
		s->names.at[out->functions.at[i].name].rank = i + 1;
	return 0;
}

static int count_edge(struct sketch *s, uint32_t from, uint32_t node, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	struct place caller = s->places->all.at[places_of_node(s->places, from)];
	struct place callee = s->places->all.at[places_of_node(s->places, node)];
	bool skips = from != graph_node_parent(g, node);
	uint32_t arrow, lines, edge;

	if (tally_add(&s->arrows, s->names.at[caller.name].rank * 2 + skips,
		      s->names.at[callee.name].rank, g, node, s->totals.at[node], &arrow,
		      diag) < 0 ||
	    tally_find(&s->lines, caller.line, callee.line, &lines, diag) < 0)
		return -1;
	return tally_add(&s->edges, arrow, lines, g, node, s->totals.at[node], &edge, diag);
}

static int count_edges(struct sketch *s, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	u32_vec nearest = { 0 }; /* by node: itself or the closest caller that is kept, or 0 */
	int rc = vec_resize(&nearest, g->node_count, diag);

	for (uint32_t node = 1; rc == 0 && node < g->node_count; node++) {
		uint32_t from = nearest.at[graph_node_parent(g, node)];
		bool kept = s->names.at[places_node_name(s->places, node)].rank != 0;

		nearest.at[node] = kept ? node : from;
		if (kept && from != 0 && s->totals.at[node] != 0)
			rc = count_edge(s, from, node, diag);
	}
	vec_free(&nearest);
	return rc;
}

static int compare_edges(const void *left, const void *right)
{
	const struct outline_edge *a = left, *b = right;
	const int orders[] = {
		COMPARE(magnitude_of(b->arrow_weight), magnitude_of(a->arrow_weight)),
		COMPARE(pair_of(a->caller, a->callee), pair_of(b->caller, b->callee)),
		COMPARE(a->skips, b->skips),
		COMPARE(magnitude_of(b->weight), magnitude_of(a->weight)),
		COMPARE(a->caller_line, b->caller_line),
	};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i] != 0)
			return orders[i];
	return COMPARE(a->callee_line, b->callee_line);
}

static int list_edges(const struct sketch *s, struct outline *out, struct diag *diag)
{
	if (vec_resize(&out->edges, s->edges.rows.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < out->edges.len; i++) {
		const struct tally_row *edge = &s->edges.rows.at[i];
		const struct tally_row *arrow = &s->arrows.rows.at[edge->major];

		out->edges.at[i] = (struct outline_edge){
			.caller = arrow->major / 2 - 1,
			.callee = arrow->minor - 1,
			.caller_line = s->lines.rows.at[edge->minor].major,
			.callee_line = s->lines.rows.at[edge->minor].minor,
			.skips = arrow->major % 2,
			.weight = edge->weight,
			.arrow_weight = arrow->weight,
		};
	}
	vec_sort(&out->edges, compare_edges);
	return 0;
}

int outline_build(const struct places *p, uint32_t column, const u32_vec *focus, size_t limit,
		  struct outline *out, struct diag *diag)
{
	struct sketch s = { .places = p };
	int rc = -1;

	if (vec_resize(&s.totals, p->graph->node_count, diag) == 0 &&
	    vec_resize(&s.names, p->graph->string_count, diag) == 0) {
		weigh_names(&s, column, focus);
		if (choose_functions(&s, limit, out, diag) == 0 && count_edges(&s, diag) == 0)
			rc = list_edges(&s, out, diag);
	}
	vec_free(&s.totals);
	vec_free(&s.names);
	tally_free(&s.arrows);
	tally_free(&s.edges);
	tally_free(&s.lines);
	return rc;
}

void outline_free(struct outline *o)
{
	vec_free(&o->functions);
	vec_free(&o->edges);
}
