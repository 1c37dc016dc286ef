#include "graph/contexts.h"

#include <math.h>

#include "graph/tally.h"

/* How often chance alone may give a call an excess, at one depth. */
#define FALSE_ALARMS 0.05
/* Longer contexts are harder to read and to act on, so they must explain this much more. */
#define DEEPER_GAIN 1.25

/* What one depth shows of a call. */
struct finding {
	double excess, most, least; /* the last two are departures from the overall part */
	struct call_context hot, cold;
};

struct function_contexts {
	struct tally_row whole;
	uint32_t count, first; /* of its contexts, in `ordered` */
};

/*
 * A chain is a function with some callers. Those with one caller are the calls, and a chain that
 * is one longer is a pair: the chain of the calling function, which is the context, and a call.
 */
struct search {
	const struct places *places;
	double sample_weight;
	i64_vec totals; /* by node */
	u32_vec call_of, chain_of;
	struct tally calls, shorter, longer;
	const struct tally *contexts;		 /* calls or shorter */
	VEC(struct function_contexts) functions; /* by name */
	VEC(struct keyed_id) by_weight;
	u32_vec ordered; /* contexts by function, heaviest first */
	VEC(struct finding) findings;
};

static int tally_calls(struct search *s, uint32_t column, struct diag *diag)
{
	const struct graph *g = s->places->graph;

	if (vec_resize(&s->totals, g->node_count, diag) < 0 ||
	    vec_resize(&s->call_of, g->node_count, diag) < 0 ||
	    vec_resize(&s->chain_of, g->node_count, diag) < 0 ||
	    vec_resize(&s->functions, g->string_count, diag) < 0)
		return -1;
	for (uint32_t node = 1; node < g->node_count; node++) {
		uint32_t parent = graph_node_parent(g, node), call = NO_ID;
		uint32_t name = places_node_name(s->places, node);
		struct tally_row *whole = &s->functions.at[name].whole;
		int64_t total = graph_node_total(g, column, node);

		if (tally_claim(whole, g, node))
			tally_sum(&whole->weight, total);
		if (parent != 0 && total > 0 &&
		    tally_add(&s->calls, places_of_node(s->places, parent), name, g, node, total,
			      &call, diag) < 0)
			return -1;
		s->totals.at[node] = total;
		s->call_of.at[node] = s->chain_of.at[node] = call;
	}
	s->contexts = &s->calls;
	return 0;
}

static int lengthen_chains(struct search *s, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	u32_vec next = { 0 };
	int rc = vec_resize(&next, g->node_count, diag);

	for (uint32_t node = 1; rc == 0 && node < g->node_count; node++) {
		uint32_t call = s->call_of.at[node];
		uint32_t context =
			call == NO_ID ? NO_ID : s->chain_of.at[graph_node_parent(g, node)];

		next.at[node] = NO_ID;
		if (context != NO_ID)
			rc = tally_add(&s->longer, context, call, g, node, s->totals.at[node],
				       &next.at[node], diag);
	}
	vec_free(&s->chain_of);
	s->chain_of = next;
	return rc;
}

static struct function_contexts *function_at(const struct search *s, uint32_t node)
{
	return &s->functions.at[places_node_name(s->places, node)];
}

static struct function_contexts *maker_of(const struct search *s, uint32_t call)
{
	return &s->functions.at[s->places->all.at[s->calls.rows.at[call].major].name];
}

static int order_contexts(struct search *s, struct diag *diag)
{
	const struct tally_row *rows = s->contexts->rows.at;
	size_t count = s->contexts->rows.len;
	uint32_t end = 0;

	if (vec_resize(&s->by_weight, count, diag) < 0 || vec_resize(&s->ordered, count, diag) < 0)
		return -1;
	for (size_t name = 0; name < s->functions.len; name++)
		s->functions.at[name].count = 0;
	for (size_t i = 0; i < count; i++) {
		s->by_weight.at[i].key = (uint64_t)rows[i].weight;
		s->by_weight.at[i].id = i;
		function_at(s, rows[i].node)->count++;
	}
	if (vec_sort_by_key(&s->by_weight, diag) < 0)
		return -1;
	for (size_t name = 0; name < s->functions.len; name++)
		s->functions.at[name].first = end += s->functions.at[name].count;
	for (size_t i = 0; i < count; i++) {
		uint32_t id = (uint32_t)s->by_weight.at[i].id;

		s->ordered.at[--function_at(s, rows[id].node)->first] = id;
	}
	return 0;
}

/*
 * If callers do not matter, the call's samples in a context are hypergeometric. That is a sum of
 * independent trials, so Bernstein's inequality bounds it, even where the samples are few.
 */
static double chance_margin(const struct search *s, const struct function_contexts *function,
			    double part, int64_t in_context)
{
	double all = (double)function->whole.weight / s->sample_weight;
	double here = (double)in_context / s->sample_weight;
	double variance = here * part * (1 - part) * (all - here) / MAX(all - 1, 1);
	double odds = log(function->count / FALSE_ALARMS);

	return s->sample_weight * (odds / 3 + sqrt(odds * odds / 9 + 2 * MAX(variance, 0) * odds));
}

static void consider(struct search *s, uint32_t call, uint32_t context, int64_t weight)
{
	const struct tally_row *row = &s->contexts->rows.at[context];
	const struct function_contexts *function = maker_of(s, call);
	struct call_context here = { row->node, row->weight, weight };
	struct finding *found = &s->findings.at[call];
	double part =
		(double)s->calls.rows.at[call].weight / (double)MAX(function->whole.weight, 1);
	double departure = (double)weight - part * (double)row->weight;

	if (departure > s->sample_weight) {
		double sure = departure - chance_margin(s, function, part, row->weight);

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

/* Of the contexts that never make the call, the heaviest is the coldest. */
static void consider_absence(struct search *s, uint32_t call)
{
	const struct function_contexts *function = maker_of(s, call);

	for (uint32_t i = 0; i < function->count; i++) {
		uint32_t context = s->ordered.at[function->first + i];

		if (map_get(&s->longer.ids, pair_of(context, call)) == NO_ID) {
			consider(s, call, context, 0);
			return;
		}
	}
}

static int try_depth(struct search *s, uint32_t callers, sensitive_calls *best, struct diag *diag)
{
	s->findings.len = 0;
	if (lengthen_chains(s, diag) < 0 || order_contexts(s, diag) < 0 ||
	    vec_resize(&s->findings, s->calls.rows.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < s->longer.rows.len; i++) {
		const struct tally_row *row = &s->longer.rows.at[i];

		consider(s, row->minor, row->major, row->weight);
	}
	for (uint32_t call = 0; call < s->findings.len; call++) {
		const struct finding *found = &s->findings.at[call];

		if (found->excess <= DEEPER_GAIN * (double)best->at[call].excess)
			continue;
		consider_absence(s, call);
		if (found->cold.node != 0)
			best->at[call] =
				(struct sensitive_call){ s->calls.rows.at[call].node, callers,
							 (int64_t)ceil(MIN(found->excess, 0x1p62)),
							 found->hot, found->cold };
	}
	tally_free(&s->shorter);
	s->shorter = s->longer;
	s->longer = (struct tally){ 0 };
	s->contexts = &s->shorter;
	map_free(&s->shorter.ids);
	return 0;
}

static int compare_calls(const void *left, const void *right)
{
	const struct sensitive_call *a = left, *b = right;

	return a->excess != b->excess ? COMPARE(b->excess, a->excess) : COMPARE(a->node, b->node);
}

static void search_free(struct search *s)
{
	vec_free(&s->totals);
	vec_free(&s->call_of);
	vec_free(&s->chain_of);
	tally_free(&s->calls);
	tally_free(&s->shorter);
	tally_free(&s->longer);
	vec_free(&s->functions);
	vec_free(&s->by_weight);
	vec_free(&s->ordered);
	vec_free(&s->findings);
}

int contexts_rank(const struct places *p, uint32_t column, uint32_t depth, sensitive_calls *out,
		  struct diag *diag)
{
	const struct graph *g = p->graph;
	struct search s = { .places = p, .sample_weight = graph_sample_weight(g, column) };
	size_t kept = 0;
	int rc;

	if (graph_node_total(g, column, 0) != g->columns[column].magnitude)
		return diag_file(diag, g->name,
				 "the column has negative values, so contexts cannot be compared");
	rc = tally_calls(&s, column, diag) < 0 ? -1 : vec_resize(out, s.calls.rows.len, diag);
	for (uint32_t callers = 1; rc == 0 && callers <= depth; callers++)
		rc = try_depth(&s, callers, out, diag);
	search_free(&s);
	for (size_t i = 0; i < out->len; i++)
		if (out->at[i].excess > 0)
			out->at[kept++] = out->at[i];
	out->len = kept;
	vec_sort(out, compare_calls);
	return rc;
}
