#include "advice/policy.h"

#include "advice/rates.h"

#define MAX_INLINED_BYTES 2000
#define FEW_SAMPLES 3 /* fewer may be chance */
#define FUNCTION_OVERHEAD_BYTES 50
#define KEPT_COPY_SHARE 0.0005 /* of all samples */

static const struct terms {
	double byte_price; /* the rate of calls that pays for one more byte of code */
	/* The compiler saw the callee's code and we do not, so its own choice counts this much. */
	double was_inlined_bonus;
	/* The shares of all samples that cold functions, and those and warm ones, may hold. */
	double cold_share, warm_share;
	uint32_t threshold;
	uint32_t min_samples; /* of a path that is inlined */
	double program_price; /* the rate of calls that pays for a copy of the whole program */
} terms_of[] = {
	[GOAL_SIZE] = { 5e-8, 3, 0.01, 0.02, 12, FEW_SAMPLES, 0.004 },
	[GOAL_SPEED] = { 1e-8, 8, 0.0002, 0.001, 36, 1, 0.0005 },
};

/* The function whose own body the call would end up in, or NO_ID if it recurses or is too deep. */
static uint32_t find_host(const struct advice *a, const struct call_path *call)
{
	const struct call_path *outer = call;

	for (uint32_t depth = 0; outer->parent != NO_ID; depth++) {
		outer = &a->paths.all.at[outer->parent];
		if (depth == a->policy.context || outer->function == call->function)
			return NO_ID;
	}
	return outer->function;
}

static bool can_inline(const struct advice *a, const struct call_path *call)
{
	uint32_t host = call->function == NO_ID ? NO_ID : find_host(a, call);

	return host != NO_ID &&
	       (call->was_inlined || code_shares_unit(&a->code, host, call->function));
}

static bool is_kept(const struct advice *a, const struct call_path *call)
{
	return a->policy.keeps_copies && call->was_inlined &&
	       call->total >= MAX(FEW_SAMPLES, KEPT_COPY_SHARE * a->evidence.samples);
}

static bool pays_to_inline(const struct advice *a, const struct call_path *call)
{
	const struct terms *terms = &terms_of[a->policy.goal];
	double growth = a->code.functions.at[call->function].bytes - CALL_BYTES;
	double gain = rate_of_entry(&a->evidence, call) *
		      (call->was_inlined ? terms->was_inlined_bonus : 1);

	if (a->code.functions.at[call->function].bytes <= a->policy.threshold)
		return call->total > 0;
	if (growth <= 0)
		return call->total >= terms->min_samples;
	return call->self >= terms->min_samples && growth < MAX_INLINED_BYTES &&
	       gain >= growth * terms->byte_price;
}

bool policy_keeps_copy(const struct advice *a, double rate, double growth)
{
	return rate >= growth * terms_of[a->policy.goal].program_price;
}

const char *policy_reason(const struct advice *a, const struct call_path *call)
{
	if (call->reason)
		return call->reason;
	if (call->inlined)
		return a->code.functions.at[call->function].bytes <= CALL_BYTES
			       ? "no larger than a call"
			       : "hot here";
	if (find_host(a, call) == NO_ID)
		return "recursive or too deep";
	if (!can_inline(a, call))
		return "in another unit";
	return call->self < terms_of[a->policy.goal].min_samples ? "too few samples"
								 : "too rare for its bytes";
}

/* Returns whether a decision changed. */
static bool decide_calls(struct advice *a)
{
	bool changed = false;

	for (size_t i = a->code.functions.len; i < a->paths.all.len; i++) {
		struct call_path *call = &a->paths.all.at[i];
		bool inlined = can_inline(a, call) && (is_kept(a, call) || pays_to_inline(a, call));

		changed |= inlined != call->inlined;
		call->inlined = inlined;
	}
	return changed;
}

/*
 * Each round goes one call deeper. It also judges earlier choices again, as a body that was
 * inlined into its hot callers has lost their samples.
 */
static int choose_paths(struct advice *a, struct diag *diag)
{
	int round = 0;

	do {
		if (paths_weigh(&a->paths, &a->evidence, diag) < 0)
			return -1;
	} while (round++ < 2 * POLICY_MAX_DEPTH && decide_calls(a));
	return paths_weigh_lines(&a->paths, &a->evidence, diag);
}

struct stake {
	uint32_t function;
	bool copied;	/* we inline it somewhere */
	double samples; /* that compiling it for size could slow down */
	double density;
};

/*
 * Inlined code is compiled as its host is. Beyond our own choices, a compiler folds a function
 * into its only caller, so a caller answers for a callee that was or may become such a one.
 */
static bool may_be_folded(const struct advice *a, const struct stake *stakes, uint32_t node)
{
	uint32_t id = a->paths.of_node.at[node];
	const struct call_path *call = id == NO_ID ? NULL : &a->paths.all.at[id];

	if (evidence_frame(&a->evidence, node).flags & FRAME_INLINED)
		return true;
	return call && can_inline(a, call) && stakes[call->function].copied;
}

static int weigh_stakes(const struct advice *a, struct stake *stakes, struct arena *arena,
			struct diag *diag)
{
	const struct evidence *e = &a->evidence;
	double *folded = arena_zeroed(arena, e->graph->node_count, sizeof *folded, diag);

	if (!folded)
		return -1;
	for (size_t i = 0; i < a->paths.all.len; i++)
		if (a->paths.all.at[i].inlined)
			stakes[a->paths.all.at[i].function].copied = true;
	for (uint32_t node = e->graph->node_count - 1; node > 0; node--) {
		uint32_t line = evidence_frame(e, node).line;
		double samples = folded[node] + evidence_self(e, node);

		/* An edited callee has no line, but its host must still answer for it. */
		if (line != NO_ID)
			stakes[a->code.lines.at[line].function].samples += samples;
		if (may_be_folded(a, stakes, node))
			folded[graph_node_parent(e->graph, node)] += samples;
	}
	for (uint32_t i = 0; i < a->code.functions.len; i++) {
		stakes[i].function = i;
		stakes[i].samples += e->functions.at[i].missed;
		stakes[i].density = stakes[i].samples /
				    (a->code.functions.at[i].bytes + FUNCTION_OVERHEAD_BYTES);
	}
	return 0;
}

static int compare_stakes(const void *left, const void *right)
{
	const struct stake *a = left, *b = right;

	return a->density != b->density ? COMPARE(a->density, b->density)
					: COMPARE(a->function, b->function);
}

/* Spends a fixed share of the run time on the functions that have the most bytes for it. */
static int grade_functions(struct advice *a, struct arena *arena, struct diag *diag)
{
	const struct terms *terms = &terms_of[a->policy.goal];
	size_t count = a->code.functions.len;
	struct stake *stakes = arena_zeroed(arena, count, sizeof *stakes, diag);
	double spent = 0;

	if (!stakes || weigh_stakes(a, stakes, arena, diag) < 0 ||
	    vec_resize(&a->heat, count, diag) < 0)
		return -1;
	qsort(stakes, count, sizeof *stakes, compare_stakes);
	for (size_t i = 0; i < count; i++) {
		const struct function_evidence *known =
			&a->evidence.functions.at[stakes[i].function];
		double share;

		a->heat.at[stakes[i].function] = HEAT_HOT;
		if (known->match != MATCH_SAME)
			continue;
		spent += known->self + known->missed;
		share = MAX(spent, stakes[i].samples) / a->evidence.samples;
		a->heat.at[stakes[i].function] = share <= terms->cold_share   ? HEAT_COLD
						 : share <= terms->warm_share ? HEAT_WARM
									      : HEAT_HOT;
	}
	return 0;
}

struct policy policy_default(enum goal goal)
{
	return (struct policy){ .goal = goal,
				.threshold = terms_of[goal].threshold,
				.context = POLICY_MAX_DEPTH };
}

int policy_apply(struct advice *advice, struct diag *diag)
{
	struct arena scratch = { 0 };
	int rc;

	if (choose_paths(advice, diag) < 0)
		return -1;
	rc = grade_functions(advice, &scratch, diag);
	arena_free(&scratch);
	return rc;
}

int advice_study(struct advice *advice, const struct graph *graph, const struct subject *subject,
		 discriminator_decoder *decode, struct diag *diag)
{
	advice->binary = binary_open(subject->path, diag);
	if (!advice->binary || code_measure(&advice->code, advice->binary, decode, diag) < 0)
		return -1;
	if (advice->code.functions.len == 0)
		return diag_file(
			diag, subject->path,
			"has no debug information; build it with %s, do not strip it, and record it again",
			subject->demands.to_build);
	return evidence_gather(&advice->evidence, graph, &advice->code, subject,
			       binary_build_id(advice->binary), diag);
}

void advice_free(struct advice *advice)
{
	binary_close(advice->binary);
	code_free(&advice->code);
	evidence_free(&advice->evidence);
	paths_free(&advice->paths);
	vec_free(&advice->heat);
}
