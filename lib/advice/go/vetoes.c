#include "advice/go/vetoes.h"

#include "advice/go/exemptions.h"
#include "advice/rates.h"

/* With its arguments. */
#define GO_CALL_BYTES 20
/* The stack check, the frame and the padding of a function's own body. */
#define BODY_OVERHEAD_BYTES 48
/* The compiler inlines no bigger function unless its profile says so. */
#define MAX_CHEAP_BYTES 600
/* No copy that ran is thought to have had more bad luck than to miss this many samples. */
#define MAX_MISSED_SAMPLES 0.5
#define BODY_ROUNDS 3

struct account {
	double expected; /* samples; for a copy that has none, those that it may deserve */
	double size;	 /* of all instances, after the decisions within them */
	bool is_judged;	 /* its host is, and its place is beyond doubt */
	bool host_ran;
	bool is_built; /* it is in the program after the decisions */
};

struct callee {
	double saving;
	bool keeps_no_body; /* as one would take more bytes than the calls of it save */
};

struct judge {
	struct advice *advice;
	struct copies copies;
	VEC(struct account) accounts; /* by path */
	VEC(struct callee) callees;
	double program_bytes;
};

/* A copy without samples is taken to run as often as the code around it, up to a limit. */
static double expect_samples(const struct judge *j, uint32_t id)
{
	const struct call_path *path = &j->advice->paths.all.at[id];
	const struct evidence *e = &j->advice->evidence;
	const struct copy *copies = j->copies.of_path.at;

	if (copies[id].whole_samples > 0)
		return copies[id].whole_samples;
	if (path->total > 0)
		return MAX_MISSED_SAMPLES;
	if (path->parent == NO_ID)
		return e->functions.at[id].missed;
	if (j->advice->paths.all.at[path->parent].total > 0 &&
	    (e->lines.at[path->site].self > 0 || e->lines.at[path->site].calls))
		return MAX_MISSED_SAMPLES;
	return MIN(MAX_MISSED_SAMPLES, j->accounts.at[path->parent].expected *
					       copies[id].whole_bytes /
					       MAX(copies[path->parent].whole_bytes, 1));
}

static void open_accounts(struct judge *j)
{
	for (uint32_t i = 0; i < j->accounts.len; i++) {
		struct call_path *path = &j->advice->paths.all.at[i];
		struct account *account = &j->accounts.at[i];

		if (path->parent == NO_ID && j->advice->code.functions.at[i].has_body)
			j->program_bytes += j->copies.of_path.at[i].whole_bytes;
		account->is_judged = !path->reason;
		account->host_ran = path->total > 0 || (path->parent != NO_ID &&
							j->accounts.at[path->parent].host_ran);
		account->expected = expect_samples(j, i);
	}
}

/*
 * A copy may keep a value on the stack that the callee's own body must allocate. It does not if it
 * makes as many of the calls that would show that. Where the callee has no body and no copy makes
 * such a call, there is nothing to compare, and only a function that never ran takes the risk.
 */
static enum rule safe_veto(const struct judge *j, uint32_t id)
{
	const struct advice *a = j->advice;
	uint32_t callee = a->paths.all.at[id].function;
	const struct copy *copy = &j->copies.of_path.at[id], *body = &j->copies.of_path.at[callee];
	bool can_compare = a->code.functions.at[callee].has_body || body->hazards > 0;

	if ((!can_compare && j->accounts.at[id].host_ran) ||
	    (uint64_t)copy->hazards * body->instances <
		    (uint64_t)body->hazards * MAX(copy->instances, 1))
		return RULE_GUARDED;
	return body->takes_buffer ? RULE_RESULT_GUARDED : RULE_REFUSE;
}

static double bytes_of_one(const struct judge *j, uint32_t id)
{
	return j->accounts.at[id].size / MAX(j->copies.of_path.at[id].instances, 1);
}

static bool pays(const struct judge *j, uint32_t id, double bytes)
{
	const struct advice *a = j->advice;
	const struct call_path *call = &a->paths.all.at[id];
	double rate = call->total > 0 ? rate_of_entry(&a->evidence, call)
				      : j->accounts.at[id].expected / bytes / a->evidence.samples;

	return policy_keeps_copy(a, rate, (bytes - GO_CALL_BYTES) / j->program_bytes);
}

/* Why the call may be inlined, or NULL. */
static const char *defence(const struct judge *j, uint32_t id)
{
	const struct advice *a = j->advice;
	const struct call_path *call = &a->paths.all.at[id];
	double bytes = bytes_of_one(j, call->was_inlined ? id : call->function);

	if (j->copies.functions.at[call->function].is_wrapper)
		return "a wrapper";
	if (go_is_closure(strtab_get(&a->code.names, call->function)))
		return "a closure";
	if (a->policy.has_threshold)
		return call->total > 0 ? "hot here" : NULL;
	if (!call->was_inlined && call->total == 0)
		return NULL;
	if (bytes <= GO_CALL_BYTES)
		return "no larger than a call";
	if (pays(j, id, bytes))
		return call->total > 0 ? "hot here" : "may have been missed";
	return j->callees.at[call->function].keeps_no_body ? "a body would take more" : NULL;
}

static void decide_call(struct judge *j, uint32_t id)
{
	struct call_path *call = &j->advice->paths.all.at[id];

	call->inlined = true;
	if (!j->accounts.at[id].is_judged)
		return;
	call->reason = defence(j, id);
	call->inlined = call->reason != NULL;
	if (!call->inlined)
		call->reason = call->total > 0 ? "too rare for its bytes" : "never sampled here";
}

/* From the inside out, since a copy is as big as what stays in it. */
static void decide_copies(struct judge *j)
{
	for (size_t i = 0; i < j->accounts.len; i++)
		j->accounts.at[i].size = j->copies.of_path.at[i].bytes;
	for (uint32_t i = (uint32_t)j->accounts.len; i-- > 0;) {
		const struct call_path *call = &j->advice->paths.all.at[i];

		if (!call->was_inlined)
			continue;
		decide_call(j, i);
		j->accounts.at[call->parent].size +=
			call->inlined ? j->accounts.at[i].size
				      : GO_CALL_BYTES * j->copies.of_path.at[i].instances;
	}
}

/* The linker drops a function that is always inlined, and the first veto brings it back. */
static void charge_for_bodies(struct judge *j)
{
	const struct advice *a = j->advice;

	for (uint32_t i = 0; i < j->accounts.len; i++) {
		const struct call_path *path = &a->paths.all.at[i];
		struct account *account = &j->accounts.at[i];

		account->is_built = false;
		if (path->parent == NO_ID) {
			account->is_built = a->code.functions.at[i].has_body;
			j->callees.at[i].saving = 0;
		} else if (path->was_inlined && j->accounts.at[path->parent].is_built) {
			account->is_built = path->inlined;
			if (!path->inlined)
				j->callees.at[path->function].saving +=
					account->size -
					GO_CALL_BYTES * j->copies.of_path.at[i].instances;
		}
	}
	for (uint32_t i = 0; i < j->callees.len; i++)
		j->callees.at[i].keeps_no_body |=
			!a->code.functions.at[i].has_body &&
			j->callees.at[i].saving < bytes_of_one(j, i) + BODY_OVERHEAD_BYTES;
}

static bool has_doubtful_line(const struct advice *a, uint32_t function)
{
	return a->evidence.is_patchy || a->evidence.functions.at[function].match == MATCH_EDITED;
}

static enum rule rule_of_call(const struct judge *j, uint32_t id)
{
	const struct advice *a = j->advice;
	const struct call_path *call = &a->paths.all.at[id];

	if (call->inlined)
		return RULE_ALLOW;
	if (call->was_inlined || call->total > 0)
		return safe_veto(j, id);
	/* A cold call stays one, or advice on an advised build would undo all of itself. */
	return j->copies.of_path.at[id].is_called &&
			       (bytes_of_one(j, call->function) <= MAX_CHEAP_BYTES ||
				a->evidence.functions.at[call->function].ran)
		       ? RULE_REFUSE
		       : RULE_NONE;
}

/* What is missing from a copy took no bytes. Only a threshold refuses such a call. */
static enum rule rule_of_rest(const struct judge *j, uint32_t id)
{
	const struct advice *a = j->advice;
	const struct call_path *path = &a->paths.all.at[id];

	if (path->parent == NO_ID && !j->accounts.at[id].is_judged)
		return RULE_NONE;
	if (path->parent != NO_ID && !path->was_inlined)
		return RULE_NONE;
	if (!a->policy.has_threshold || !j->accounts.at[id].is_judged ||
	    j->copies.of_path.at[id].seen_as != id || has_doubtful_line(a, path->function))
		return RULE_ALLOW;
	for (uint32_t i = path->first_child; i != NO_ID; i = a->paths.all.at[i].next_sibling)
		if (a->paths.all.at[i].function == NO_ID)
			return RULE_ALLOW;
	return RULE_GUARDED;
}

static void decide(struct judge *j)
{
	struct call_paths *paths = &j->advice->paths;

	open_accounts(j);
	decide_copies(j);
	for (int round = 0; round < BODY_ROUNDS; round++) {
		charge_for_bodies(j);
		decide_copies(j);
	}
	for (uint32_t i = 0; i < paths->all.len; i++) {
		struct call_path *path = &paths->all.at[i];

		if (path->parent != NO_ID && !path->was_inlined)
			decide_call(j, i);
		path->rule = (char)(path->parent == NO_ID ? RULE_NONE : rule_of_call(j, i));
		path->rule_of_rest = (char)rule_of_rest(j, i);
	}
}

int vetoes_decide(struct advice *advice, struct diag *diag)
{
	struct judge j = { .advice = advice };
	bool failed = copies_read(&j.copies, advice, diag) < 0 ||
		      vec_resize(&j.accounts, advice->paths.all.len, diag) < 0 ||
		      vec_resize(&j.callees, advice->code.functions.len, diag) < 0 ||
		      exemptions_find(advice, &j.copies, diag) < 0;

	if (!failed)
		decide(&j);
	copies_free(&j.copies);
	vec_free(&j.accounts);
	vec_free(&j.callees);
	return failed ? -1 : 0;
}
