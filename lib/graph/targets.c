#include "graph/targets.h"

#include "graph/tally.h"

/* A direct call pays if it takes nearly all of a site, on the evidence of enough samples. */
#define DIRECT_PART 0.9
#define DIRECT_SAMPLES 10

struct frame_facts {
	uint32_t name, module, flags;
	uint32_t callee; /* the name of the first one seen, or 0 */
	bool in_kernel, in_go_runtime, interrupts, has_line, has_several;
};

struct survey {
	const struct places *places;
	uint32_t column, depth;
	VEC(struct frame_facts) frames;
	VEC(bool) marks_calls; /* by module */
	/* A site's row has the major NO_ID. A context's has the shorter context, and a caller. */
	struct tally contexts;
	struct tally targets; /* by context and name */
};

static int describe_frames(struct survey *s, struct diag *diag)
{
	const struct graph *g = s->places->graph;

	if (vec_resize(&s->frames, g->frame_count, diag) < 0 ||
	    vec_resize(&s->marks_calls, g->module_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < g->frame_count; id++) {
		struct frame frame = graph_frame(g, id);
		struct function function = graph_function(g, frame.function);
		struct span name = graph_string(g, function.name);

		s->frames.at[id] = (struct frame_facts){
			.name = function.name,
			.module = function.module,
			.flags = frame.flags,
			.has_line = frame.line != 0,
			.in_kernel = graph_module(g, function.module).kind == MODULE_KERNEL,
			.in_go_runtime = span_starts(name, SPAN("runtime.")),
			.interrupts = span_equal(name, SPAN("runtime.asyncPreempt")),
		};
	}
	return 0;
}

/* Interrupts land on any line, and Go's compiler adds calls of its runtime to any line. */
static bool may_be_target(const struct frame_facts *caller, const struct frame_facts *callee)
{
	if (callee->flags & (FRAME_GAP | FRAME_INLINED))
		return false;
	return callee->flags & FRAME_INDIRECT ||
	       (!callee->interrupts && callee->in_kernel == caller->in_kernel &&
		(!callee->in_go_runtime || caller->in_go_runtime));
}

/* The facts of the node's caller if the node may be the target of an indirect call, or NULL. */
static struct frame_facts *possible_site(const struct survey *s, uint32_t node)
{
	const struct graph *g = s->places->graph;
	uint32_t parent = graph_node_parent(g, node);
	struct frame_facts *caller;

	if (parent == 0)
		return NULL;
	caller = &s->frames.at[graph_node_frame(g, parent)];
	return may_be_target(caller, &s->frames.at[graph_node_frame(g, node)]) ? caller : NULL;
}

static void gather_evidence(struct survey *s)
{
	const struct graph *g = s->places->graph;

	for (uint32_t node = 1; node < g->node_count; node++) {
		const struct frame_facts *callee = &s->frames.at[graph_node_frame(g, node)];
		struct frame_facts *caller = possible_site(s, node);

		if (!caller)
			continue;
		if (callee->flags & FRAME_INDIRECT)
			s->marks_calls.at[caller->module] = true;
		caller->has_several |= caller->callee != 0 && caller->callee != callee->name;
		caller->callee = callee->name;
	}
}

static int count_in(struct survey *s, uint32_t context, uint32_t node, int64_t weight,
		    struct diag *diag)
{
	struct tally_row *row = &s->contexts.rows.at[context];
	uint32_t id;

	tally_count(row, node, graph_node_end(s->places->graph, node), weight);
	return tally_add(&s->targets, context, places_node_name(s->places, node), s->places->graph,
			 node, weight, &id, diag);
}

static int count_call(struct survey *s, uint32_t node, struct diag *diag)
{
	const struct graph *g = s->places->graph;
	int64_t weight = graph_node_total(g, s->column, node);
	uint32_t at = graph_node_parent(g, node), context;

	if (weight == 0)
		return 0;
	if (tally_find(&s->contexts, NO_ID, places_of_node(s->places, at), &context, diag) < 0 ||
	    count_in(s, context, node, weight, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < s->depth; i++) {
		at = graph_node_parent(g, at);
		if (at == 0)
			return 0;
		if (tally_find(&s->contexts, context, places_of_node(s->places, at), &context,
			       diag) < 0)
			return -1;
	}
	return s->depth == 0 ? 0 : count_in(s, context, node, weight, diag);
}

static int count_calls(struct survey *s, struct diag *diag)
{
	const struct graph *g = s->places->graph;

	for (uint32_t node = 1; node < g->node_count; node++) {
		const struct frame_facts *caller = possible_site(s, node);

		if (!caller)
			continue;
		/* Where a module's indirect calls are marked, guesses would only add errors. */
		if ((s->marks_calls.at[caller->module]
			     ? s->frames.at[graph_node_frame(g, node)].flags & FRAME_INDIRECT
			     : caller->has_several && caller->has_line) &&
		    count_call(s, node, diag) < 0)
			return -1;
	}
	return 0;
}

static struct call_target describe_target(const struct survey *s, const struct tally_row *row)
{
	const struct graph *g = s->places->graph;
	const struct tally_row *context = &s->contexts.rows.at[row->major], *site = context;

	while (site->major != NO_ID)
		site = &s->contexts.rows.at[site->major];
	return (struct call_target){
		.site = site->minor,
		.context = context == site ? 0 : graph_node_parent(g, context->node),
		.name = row->minor,
		.node = row->node,
		.recorded = s->frames.at[graph_node_frame(g, site->node)].flags & FRAME_INDIRECT,
		.weight = row->weight,
		.context_weight = context->weight,
		.site_weight = site->weight,
	};
}

static int compare_targets(const void *left, const void *right)
{
	const struct call_target *a = left, *b = right;

	if (a->site != b->site)
		return a->site_weight != b->site_weight ? COMPARE(b->site_weight, a->site_weight)
							: COMPARE(a->site, b->site);
	if (a->context == b->context)
		return a->weight != b->weight ? COMPARE(b->weight, a->weight)
					      : COMPARE(a->name, b->name);
	if (a->context == 0 || b->context == 0 || a->context_weight == b->context_weight)
		return COMPARE(a->context, b->context);
	return COMPARE(b->context_weight, a->context_weight);
}

static void judge(call_targets *list, double sample_weight)
{
	uint32_t direct = NO_ID; /* the current site's target overall */

	for (size_t first = 0, end; first < list->len; first = end) {
		struct call_target *top = &list->at[first];
		double sum = 0; /* above the context's weight, if recursion passes two targets */
		bool dominates;

		for (end = first; end < list->len && list->at[end].site == top->site &&
				  list->at[end].context == top->context;
		     end++)
			sum += (double)magnitude_of(list->at[end].weight);
		dominates = (double)top->weight >= DIRECT_PART * sum &&
			    (double)top->weight >= DIRECT_SAMPLES * sample_weight;
		if (top->context == 0)
			direct = dominates ? top->name : NO_ID;
		if (dominates)
			top->verdict =
				top->name == direct ? TARGET_DIRECT : TARGET_DIRECT_IN_CONTEXT;
	}
}

int targets_list(const struct places *p, uint32_t column, uint32_t depth, call_targets *out,
		 struct diag *diag)
{
	struct survey s = { .places = p, .column = column, .depth = depth };
	int rc = describe_frames(&s, diag);

	if (rc == 0) {
		gather_evidence(&s);
		rc = count_calls(&s, diag);
	}
	for (size_t i = 0; rc == 0 && i < s.targets.rows.len; i++)
		rc = vec_push(out, describe_target(&s, &s.targets.rows.at[i]), diag);
	vec_sort(out, compare_targets);
	judge(out, graph_sample_weight(p->graph, column));
	vec_free(&s.frames);
	vec_free(&s.marks_calls);
	tally_free(&s.contexts);
	tally_free(&s.targets);
	return rc;
}
