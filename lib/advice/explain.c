#include "advice/explain.h"

#include "advice/inlined.h"
#include "base/sort.h"
#include "graph/path.h"

/* Where a path leads. */
struct trail {
	struct span text;
	uint64_t chain;
	uint64_t built; /* the chain that it has in the rebuilt binary */
	uint32_t host;	/* where that starts */
	bool exists;	/* as a body, so that the calls in it are decided */
};

struct explainer {
	struct explanation *out;
	const struct advice *advice;
	struct inlined before, after;
	VEC(struct trail) trails; /* by path */
	struct map listed;	  /* chains */
	struct buffer text;
};

/* Appends the function's name to x->text, and keeps a copy of the whole. */
static int finish_text(struct explainer *x, uint32_t function, struct span *out, struct diag *diag)
{
	path_add_name(&x->text, strtab_get(&x->advice->code.names, function));
	if (buffer_check(&x->text, diag) < 0)
		return -1;
	*out = (struct span){ arena_copy(&x->out->arena, buffer_span(&x->text), diag),
			      x->text.len };
	x->text.len = 0;
	return out->ptr ? 0 : -1;
}

static int start_trail(struct explainer *x, uint32_t function, struct diag *diag)
{
	const struct advice *a = x->advice;
	struct trail *trail = &x->trails.at[function];

	*trail =
		(struct trail){ .chain = chain_start(function),
				.built = chain_start(function),
				.host = function,
				.exists = advice_vetoes(a) ? a->code.functions.at[function].has_body
							   : a->paths.all.at[function].total > 0 };
	return finish_text(x, function, &trail->text, diag);
}

static int add_function(struct explainer *x, uint32_t function, struct diag *diag)
{
	static const char *const verdicts[] = {
		[HEAT_HOT] = "usual", [HEAT_WARM] = "warm", [HEAT_COLD] = "cold"
	};
	const struct advice *a = x->advice;
	enum heat heat = a->heat.at[function];
	struct decision d = { .path = x->trails.at[function].text,
			      .verdict = verdicts[heat],
			      .samples = a->evidence.functions.at[function].self,
			      .bytes = a->code.functions.at[function].bytes };

	if (a->evidence.functions.at[function].match == MATCH_EDITED)
		d.reason = "edited, with its samples moved";
	else if (a->evidence.functions.at[function].match != MATCH_SAME)
		d.reason = "may be new or changed";
	else if (!a->evidence.functions.at[function].ran)
		d.reason = heat == HEAT_COLD ? "never sampled" : "may have been missed";
	else
		d.reason = heat == HEAT_HOT ? "hot" : "little time for its bytes";
	return vec_push(&x->out->decisions, d, diag);
}

static int add_call(struct explainer *x, const struct call_path *call, struct trail *trail,
		    struct diag *diag)
{
	const struct advice *a = x->advice;
	const struct trail *from = &x->trails.at[call->parent];
	uint32_t place = a->code.lines.at[call->site].place;
	uint64_t chain = chain_extend(from->chain, call->site, call->function);
	uint64_t built = chain_extend(from->built, call->site, call->function);
	struct decision d = { .verdict = call->inlined ? "inline" : "call",
			      .reason = call->total > 0 || call->reason ? policy_reason(a, call)
									: "never sampled here",
			      .samples = call->total,
			      .bytes = a->code.functions.at[call->function].bytes };

	if (!from->exists || place == NO_ID || map_get(&x->listed, chain) != NO_ID)
		return 0;
	buffer_add(&x->text, from->text);
	buffer_printf(&x->text, ":%+d -> ", (int16_t)place_offset(place));
	if (finish_text(x, call->function, &d.path, diag) < 0 ||
	    map_put(&x->listed, chain, 0, diag) < 0)
		return -1;
	if (inlined_has(&x->after, from->host, from->built))
		d.outcome = inlined_has(&x->after, from->host, built) == call->inlined
				    ? OUTCOME_HONOURED
				    : OUTCOME_IGNORED;
	*trail = (struct trail){ d.path, chain, built, from->host, call->inlined };
	/* If the call stayed, the advice for that copy can only show in the callee's own body. */
	if (d.outcome == OUTCOME_IGNORED) {
		trail->host = call->function;
		trail->built = chain_start(call->function);
	}
	return vec_push(&x->out->decisions, d, diag);
}

/* No stack shows the calls that a body never made, but DWARF does where they were inlined. */
static int add_unsampled_calls(struct explainer *x, uint32_t body, struct diag *diag)
{
	const struct advice *a = x->advice;
	const struct code_function *function =
		&a->code.functions.at[a->paths.all.at[body].function];
	const u64_vec *calls = &x->before.calls;

	for (size_t i = lower_bound_u64(calls->at, calls->len, pair_of(function->first_line, 0));
	     i < calls->len && pair_high(calls->at[i]) < function->end_line; i++) {
		struct call_path call = { .parent = body,
					  .site = pair_high(calls->at[i]),
					  .function = pair_low(calls->at[i]) };
		struct trail unused;

		if (a->evidence.functions.at[call.function].match != MATCH_CHANGED &&
		    !a->evidence.lines.at[call.site].in_doubt &&
		    add_call(x, &call, &unused, diag) < 0)
			return -1;
	}
	return 0;
}

static int add_body(struct explainer *x, uint32_t function, struct diag *diag)
{
	if (start_trail(x, function, diag) < 0)
		return -1;
	return advice_vetoes(x->advice) ? 0 : add_function(x, function, diag);
}

static int add_decisions(struct explainer *x, struct diag *diag)
{
	const struct call_paths *paths = &x->advice->paths;
	int rc = vec_resize(&x->trails, paths->all.len, diag);

	for (uint32_t i = 0; i < paths->all.len && rc == 0; i++) {
		const struct call_path *path = &paths->all.at[i];

		if (path->parent == NO_ID)
			rc = add_body(x, i, diag);
		else if (advice_vetoes(x->advice) ? path->was_inlined
						  : path->function != NO_ID && path->total > 0)
			rc = add_call(x, path, &x->trails.at[i], diag);
	}
	for (uint32_t i = 0; i < paths->all.len && rc == 0 && !advice_vetoes(x->advice); i++)
		if (x->trails.at[i].exists)
			rc = add_unsampled_calls(x, i, diag);
	return rc;
}

static int compare_decisions(const void *left, const void *right)
{
	const struct decision *a = left, *b = right;
	int order = a->samples != b->samples ? COMPARE(b->samples, a->samples)
					     : span_compare(a->path, b->path);

	order = order ? order : strcmp(a->reason, b->reason);
	return order ? order : COMPARE(a->outcome, b->outcome);
}

static int read_rebuilt(struct explainer *x, const char *path, struct diag *diag)
{
	struct binary *binary = binary_open(path, diag);
	int rc = binary ? inlined_read(&x->after, &x->advice->code, binary, path, diag) : -1;

	binary_close(binary);
	return rc;
}

int explain_advice(struct explanation *out, const struct advice *advice, const char *binary,
		   const char *rebuilt, struct diag *diag)
{
	struct explainer x = { .out = out, .advice = advice };
	bool failed = inlined_read(&x.before, &advice->code, advice->binary, binary, diag) < 0 ||
		      (rebuilt && read_rebuilt(&x, rebuilt, diag) < 0) ||
		      add_decisions(&x, diag) < 0;

	vec_sort(&out->decisions, compare_decisions);
	inlined_free(&x.before);
	inlined_free(&x.after);
	vec_free(&x.trails);
	map_free(&x.listed);
	buffer_free(&x.text);
	return failed ? -1 : 0;
}

void explanation_free(struct explanation *e)
{
	vec_free(&e->decisions);
	arena_free(&e->arena);
}
