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
	uint32_t depth;
	struct tally chains[PLACES_MAX_CALLERS + 1]; /* by the number of callers, less one */
	/* By a chain without its first caller (for calls, by place): the last that was found. */
	u32_vec recent[PLACES_MAX_CALLERS + 1];
	const struct tally *contexts; /* the chains of the depth being tried; the longer follow */
	VEC(struct function_contexts) functions; /* by name */
	VEC(struct keyed_id) by_weight;
	u32_vec ordered; /* contexts by function, heaviest first */
	VEC(struct finding) findings;
};

/* A node on the way from the root to the current one. */
struct open_node {
	uint32_t end, place;
	uint32_t chain_count, chains[PLACES_MAX_CALLERS + 1];
};

/* Most chains have one caller only, so the last one found saves most look-ups. */
static inline int find_chain(struct search *s, uint32_t level, uint32_t shorter, uint32_t major,
			     uint32_t minor, uint32_t *id, struct diag *diag)
{
	struct tally *chains = &s->chains[level];
	u32_vec *recent = &s->recent[level];

	if (shorter >= recent->len && vec_resize(recent, (size_t)shorter * 2 + 1, diag) < 0)
		return -1;
	*id = recent->at[shorter];
	if (*id < chains->rows.len && chains->rows.at[*id].major == major &&
	    chains->rows.at[*id].minor == minor)
		return 0;
	if (tally_find(chains, major, minor, id, diag) < 0)
		return -1;
	recent->at[shorter] = *id;
	return 0;
}

/* caller is the node's parent, and the entry after it is the node's own. */
static int count_node(struct search *s, struct open_node *caller, uint32_t node, int64_t total,
		      struct diag *diag)
{
	struct open_node *open = caller + 1;
	uint32_t name = s->places->all.at[open->place].name;

	tally_count(&s->functions.at[name].whole, node, open->end, total);
	open->chain_count = caller->place == NO_ID ? 0 : MIN(caller->chain_count, s->depth) + 1;
	for (uint32_t level = 0; level < open->chain_count; level++) {
		uint32_t *id = &open->chains[level];

		if (find_chain(s, level, level == 0 ? caller->place : id[-1],
			       level == 0 ? caller->place : caller->chains[level - 1],
			       level == 0 ? name : open->chains[0], id, diag) < 0)
			return -1;
		tally_count(&s->chains[level].rows.at[*id], node, open->end, total);
	}
	return 0;
}

static int tally_chains(struct search *s, uint32_t column, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	VEC(struct open_node) stack = { 0 };
	int rc = vec_push(&stack, ((struct open_node){ .end = g->node_count, .place = NO_ID }),
			  diag);

	for (uint32_t node = 1; rc == 0 && node < g->node_count; node++) {
		uint32_t end = graph_node_end(g, node);
		int64_t total = graph_nodes_weight(g, column, node, end);

		if (total <= 0) {
			node = end - 1;
			continue;
		}
		while (vec_last(&stack).end <= node)
			stack.len--;
		if ((rc = vec_reserve(&stack, 1, diag)) < 0)
			break;
		stack.at[stack.len].end = end;
		stack.at[stack.len].place = places_of_node(s->places, node);
		rc = count_node(s, &stack.at[stack.len++ - 1], node, total, diag);
	}
	vec_free(&stack);
	return rc;
}

static struct function_contexts *function_at(const struct search *s, uint32_t node)
{
	return &s->functions.at[places_node_name(s->places, node)];
}

static struct function_contexts *maker_of(const struct search *s, uint32_t call)
{
	return &s->functions.at[s->places->all.at[s->chains[0].rows.at[call].major].name];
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
		(double)s->chains[0].rows.at[call].weight / (double)MAX(function->whole.weight, 1);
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

		if (map_get(&s->contexts[1].ids, pair_of(context, call)) == NO_ID) {
			consider(s, call, context, 0);
			return;
		}
	}
}

static int try_depth(struct search *s, uint32_t callers, sensitive_calls *best, struct diag *diag)
{
	s->contexts = &s->chains[callers - 1];
	s->findings.len = 0;
	if (order_contexts(s, diag) < 0 ||
	    vec_resize(&s->findings, s->chains[0].rows.len, diag) < 0)
		return -1;
	for (size_t i = 0; i < s->contexts[1].rows.len; i++) {
		const struct tally_row *row = &s->contexts[1].rows.at[i];

		consider(s, row->minor, row->major, row->weight);
	}
	for (uint32_t call = 0; call < s->findings.len; call++) {
		const struct finding *found = &s->findings.at[call];

		if (found->excess <= DEEPER_GAIN * (double)best->at[call].excess)
			continue;
		consider_absence(s, call);
		if (found->cold.node != 0)
			best->at[call] =
				(struct sensitive_call){ s->chains[0].rows.at[call].node, callers,
							 (int64_t)ceil(MIN(found->excess, 0x1p62)),
							 found->hot, found->cold };
	}
	return 0;
}

static int compare_calls(const void *left, const void *right)
{
	const struct sensitive_call *a = left, *b = right;

	return a->excess != b->excess ? COMPARE(b->excess, a->excess) : COMPARE(a->node, b->node);
}

static void search_free(struct search *s)
{
	for (uint32_t level = 0; level <= s->depth; level++) {
		tally_free(&s->chains[level]);
		vec_free(&s->recent[level]);
	}
	vec_free(&s->functions);
	vec_free(&s->by_weight);
	vec_free(&s->ordered);
	vec_free(&s->findings);
}

int contexts_rank(const struct places *p, uint32_t column, uint32_t depth, sensitive_calls *out,
		  struct diag *diag)
{
	const struct graph *g = p->graph;
	struct search s = { .places = p,
			    .depth = depth,
			    .sample_weight = graph_sample_weight(g, column) };
	size_t kept = 0;
	int rc;

	if (graph_node_total(g, column, 0) != g->columns[column].magnitude)
		return diag_file(diag, g->name,
				 "the column has negative values, so contexts cannot be compared");
	if (vec_resize(&s.functions, g->string_count, diag) < 0)
		return -1;
	rc = tally_chains(&s, column, diag) < 0 ? -1 : vec_resize(out, s.chains[0].rows.len, diag);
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
