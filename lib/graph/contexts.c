#include "graph/contexts.h"

#include <math.h>

#include "graph/named_nodes.h"
#include "graph/tally.h"

/* How often chance alone may give a call an excess, at one depth. */
#define FALSE_ALARMS 0.05
/* Longer contexts are harder to read and to act on, so they must explain this much more. */
#define DEEPER_GAIN 1.25

/* What is known of one call of the function at hand. */
struct finding {
	double part;  /* of the function's weight, overall */
	bool is_open; /* a longer context may still give it an excess */
	struct sensitive_call best;
	/* What the depth being tried shows; `most` and `least` are departures from the part. */
	double excess, most, least;
	int64_t heaviest;
	struct call_context hot, cold;
};

/* A node of the function at hand. */
struct visit {
	uint32_t node, end;
	uint32_t place, context; /* at the depth being tried; NO_ID once the callers run out */
	int64_t weight;
};

/* A node that it calls. */
struct callee {
	uint32_t node, end;
	uint32_t visit, call;
	int64_t weight;
};

/* Functions are searched one at a time, so that the tables stay small enough for the cache. */
struct search {
	const struct places *places;
	uint32_t column, depth;
	double sample_weight;
	struct named_nodes named;

	/* Of the function at hand: */
	struct tally_row whole;
	VEC(struct visit) visits;
	u32_vec callers; /* for each visit, `depth` places from the nearest on; NO_ID past the root
			  */
	VEC(struct callee) callees;
	struct tally calls;	      /* by the caller's place and the callee's name */
	struct tally contexts;	      /* by the context that is one shorter, and a caller's place */
	double log_odds;	      /* against a false alarm, for each of those */
	struct tally pairs;	      /* by context and call */
	VEC(struct finding) findings; /* by call */
	VEC(struct keyed_id) by_weight; /* the contexts, lightest first; empty until needed */
};

static void list_callers(struct search *s, uint32_t node)
{
	for (uint32_t i = 0; i < s->depth; i++) {
		node = node == 0 ? 0 : graph_node_parent(s->places->graph, node);
		s->callers.at[s->callers.len++] =
			node == 0 ? NO_ID : places_of_node(s->places, node);
	}
}

static int list_visits(struct search *s, uint32_t name, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	const struct name_run *run = &s->named.runs.at[name];
	size_t count = run[1].first_node - run->first_node;

	s->whole = (struct tally_row){ 0 };
	s->visits.len = s->callers.len = 0;
	if (vec_reserve(&s->visits, count, diag) < 0 ||
	    vec_reserve(&s->callers, count * s->depth, diag) < 0)
		return -1;
	for (uint32_t i = run->first_node; i < run[1].first_node; i++) {
		uint32_t node = s->named.nodes.at[i], end = graph_node_end(g, node);
		int64_t weight = graph_nodes_weight(g, s->column, node, end);

		if (i + GRAPH_LOOKAHEAD < s->named.nodes.len)
			graph_node_prefetch(g, s->named.nodes.at[i + GRAPH_LOOKAHEAD]);
		s->visits.at[s->visits.len++] =
			(struct visit){ node, end, places_of_node(s->places, node),
					weight > 0 ? 0 : NO_ID, weight };
		list_callers(s, node);
		tally_count(&s->whole, node, end, weight);
	}
	return 0;
}

static int list_callees(struct search *s, uint32_t name, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	const struct name_run *run = &s->named.runs.at[name];

	s->callees.len = 0;
	tally_clear(&s->calls);
	if (vec_reserve(&s->callees, run[1].first_callee - run->first_callee, diag) < 0)
		return -1;
	for (uint32_t i = run->first_callee; i < run[1].first_callee; i++) {
		struct named_callee named = s->named.callees.at[i];
		struct callee c = { named.node, graph_node_end(g, named.node),
				    named.caller - run->first_node, 0, 0 };

		c.weight = graph_nodes_weight(g, s->column, c.node, c.end);
		if (c.weight <= 0)
			continue;
		if (tally_find(&s->calls, s->visits.at[c.visit].place,
			       places_node_name(s->places, c.node), &c.call, diag) < 0)
			return -1;
		tally_count(&s->calls.rows.at[c.call], c.node, c.end, c.weight);
		s->callees.at[s->callees.len++] = c;
	}
	return 0;
}

/* Makes each context one caller longer, so that it has that many. */
static int lengthen_contexts(struct search *s, uint32_t callers, struct diag *diag)
{
	tally_clear(&s->contexts);
	s->by_weight.len = 0;
	for (size_t i = 0; i < s->visits.len; i++) {
		struct visit *v = &s->visits.at[i];
		uint32_t place = s->callers.at[i * s->depth + callers - 1];

		if (place == NO_ID)
			v->context = NO_ID;
		if (v->context == NO_ID)
			continue;
		if (tally_find(&s->contexts, v->context, place, &v->context, diag) < 0)
			return -1;
		tally_count(&s->contexts.rows.at[v->context], v->node, v->end, v->weight);
	}
	return 0;
}

/* Drops the callees that can show nothing more. */
static int tally_pairs(struct search *s, struct diag *diag)
{
	size_t kept = 0;

	tally_clear(&s->pairs);
	for (size_t i = 0; i < s->callees.len; i++) {
		struct callee c = s->callees.at[i];
		uint32_t context = s->visits.at[c.visit].context, pair;

		if (context == NO_ID || !s->findings.at[c.call].is_open)
			continue;
		if (tally_find(&s->pairs, context, c.call, &pair, diag) < 0)
			return -1;
		tally_count(&s->pairs.rows.at[pair], c.node, c.end, c.weight);
		s->callees.at[kept++] = c;
	}
	s->callees.len = kept;
	return 0;
}

/*
 * If callers do not matter, the call's samples in a context are hypergeometric. That is a sum of
 * independent trials, so Bernstein's inequality bounds it, even where the samples are few.
 */
static double chance_margin(const struct search *s, double part, int64_t in_context)
{
	double all = (double)s->whole.weight / s->sample_weight;
	double here = (double)in_context / s->sample_weight;
	double variance = here * part * (1 - part) * (all - here) / MAX(all - 1, 1);
	double odds = s->log_odds;

	return s->sample_weight * (odds / 3 + sqrt(odds * odds / 9 + 2 * MAX(variance, 0) * odds));
}

/* Whether a call can pass the least margin there is, if no context has more than that of it. */
static bool may_have_excess(const struct search *s, double part, int64_t weight)
{
	return (double)weight * (1 - part) >= s->sample_weight * log(1 / FALSE_ALARMS) * 2 / 3;
}

static void consider(struct search *s, struct finding *found, uint32_t context, int64_t weight)
{
	const struct tally_row *row = &s->contexts.rows.at[context];
	struct call_context here = { row->node, row->weight, weight };
	double departure = (double)weight - found->part * (double)row->weight;

	found->heaviest = MAX(found->heaviest, weight);
	if (departure > s->sample_weight * s->log_odds * 2 / 3) { /* no margin is less */
		double sure = departure - chance_margin(s, found->part, row->weight);

		found->excess += MAX(sure, 0);
		if (sure > found->most) {
			found->most = sure;
			found->hot = here;
		}
	} else if (departure < found->least) {
		found->least = departure;
		found->cold = here;
	}
}

static int order_contexts(struct search *s, struct diag *diag)
{
	if (vec_resize(&s->by_weight, s->contexts.rows.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < s->by_weight.len; i++)
		s->by_weight.at[i] =
			(struct keyed_id){ (uint64_t)s->contexts.rows.at[i].weight, i };
	return vec_sort_by_key(&s->by_weight, diag);
}

/* Of the contexts that never make the call, the heaviest is the coldest. */
static int consider_absence(struct search *s, uint32_t call, struct diag *diag)
{
	if (s->by_weight.len == 0 && order_contexts(s, diag) < 0)
		return -1;
	for (size_t i = s->by_weight.len; i-- > 0;) {
		uint32_t context = (uint32_t)s->by_weight.at[i].id;

		if (map_get(&s->pairs.ids, pair_of(context, call)) == NO_ID) {
			consider(s, &s->findings.at[call], context, 0);
			break;
		}
	}
	return 0;
}

/* Returns 1 if a call stays open, 0 if none does, or -1. */
static int try_depth(struct search *s, uint32_t callers, struct diag *diag)
{
	bool any_open = false;

	if (lengthen_contexts(s, callers, diag) < 0 || tally_pairs(s, diag) < 0)
		return -1;
	s->log_odds = log((double)MAX(s->contexts.rows.len, 1) / FALSE_ALARMS);
	for (size_t i = 0; i < s->pairs.rows.len; i++) {
		const struct tally_row *pair = &s->pairs.rows.at[i];

		consider(s, &s->findings.at[pair->minor], pair->major, pair->weight);
	}
	for (uint32_t call = 0; call < s->findings.len; call++) {
		struct finding *found = &s->findings.at[call];

		if (!found->is_open)
			continue;
		if (found->excess > DEEPER_GAIN * (double)found->best.excess) {
			if (consider_absence(s, call, diag) < 0)
				return -1;
			if (found->cold.node != 0)
				found->best = (struct sensitive_call){
					s->calls.rows.at[call].node, callers,
					(int64_t)ceil(MIN(found->excess, 0x1p62)), found->hot,
					found->cold
				};
		}
		*found = (struct finding){ .part = found->part,
					   .is_open =
						   may_have_excess(s, found->part, found->heaviest),
					   .best = found->best };
		any_open |= found->is_open;
	}
	return any_open;
}

/* Returns 1 if a call is open, 0 if none is, or -1. */
static int open_findings(struct search *s, struct diag *diag)
{
	bool any_open = false;

	s->findings.len = 0;
	if (vec_resize(&s->findings, s->calls.rows.len, diag) < 0)
		return -1;
	for (size_t call = 0; call < s->findings.len; call++) {
		struct finding *found = &s->findings.at[call];
		int64_t weight = s->calls.rows.at[call].weight;

		found->part = (double)weight / (double)MAX(s->whole.weight, 1);
		found->is_open = may_have_excess(s, found->part, weight);
		any_open |= found->is_open;
	}
	return any_open;
}

static int search_function(struct search *s, uint32_t name, sensitive_calls *out, struct diag *diag)
{
	int rc;

	if (list_visits(s, name, diag) < 0 || list_callees(s, name, diag) < 0)
		return -1;
	rc = open_findings(s, diag);
	for (uint32_t callers = 1; rc > 0 && callers <= s->depth; callers++)
		rc = try_depth(s, callers, diag);
	for (size_t call = 0; rc >= 0 && call < s->findings.len; call++)
		if (s->findings.at[call].best.excess > 0)
			rc = vec_push(out, s->findings.at[call].best, diag);
	return rc < 0 ? -1 : 0;
}

static int compare_calls(const void *left, const void *right)
{
	const struct sensitive_call *a = left, *b = right;

	return a->excess != b->excess ? COMPARE(b->excess, a->excess) : COMPARE(a->node, b->node);
}

static void search_free(struct search *s)
{
	named_nodes_free(&s->named);
	vec_free(&s->visits);
	vec_free(&s->callers);
	vec_free(&s->callees);
	tally_free(&s->calls);
	tally_free(&s->contexts);
	tally_free(&s->pairs);
	vec_free(&s->findings);
	vec_free(&s->by_weight);
}

int contexts_rank(const struct places *p, uint32_t column, uint32_t depth, sensitive_calls *out,
		  struct diag *diag)
{
	const struct graph *g = p->graph;
	struct search s = { .places = p,
			    .column = column,
			    .depth = depth,
			    .sample_weight = graph_sample_weight(g, column) };
	int rc;

	if (graph_node_total(g, column, 0) != g->columns[column].magnitude)
		return diag_file(diag, g->name,
				 "the column has negative values, so contexts cannot be compared");
	rc = named_nodes_init(&s.named, p, diag);
	for (uint32_t name = 0; rc == 0 && name < g->string_count; name++)
		if (s.named.runs.at[name].first_callee < s.named.runs.at[name + 1].first_callee)
			rc = search_function(&s, name, out, diag);
	search_free(&s);
	vec_sort(out, compare_calls);
	return rc;
}
