#include "advice/go/exemptions.h"

/* New code that matters is likely to be this few calls away from code that ran. */
#define NEW_CODE_REACH 2
#define MAY_BE_NEW "may be new or changed"

struct survey {
	const struct advice *advice;
	const struct copies *copies;
	struct strtab sampled_packages;
	struct map sampled_origins;
	u32_vec nearness; /* by function: NEW_CODE_REACH + 1, less its calls from code that ran */
};

/* A name is the package's path, whose last part has no dot, a dot, and more that may hold types. */
static struct span package_of(struct span name)
{
	struct span path = name, rest, last;

	span_cut(name, '[', &path, &rest);
	last = span_basename(path);
	return span_cut(last, '.', &last, &rest) ? span_head(name, last.ptr + last.len - name.ptr)
						 : path;
}

static bool is_runtime(struct span package)
{
	return span_equal(package, SPAN("runtime")) ||
	       span_starts(package, SPAN("internal/runtime/"));
}

/* Closures are named after their function, with a suffix that ends in a number. */
bool go_is_closure(struct span name)
{
	size_t len = name.len;

	while (len > 0 && (ascii_is_digit(name.ptr[len - 1]) || name.ptr[len - 1] == '.'))
		len--;
	return len < name.len && (span_ends(span_head(name, len), SPAN(".func")) ||
				  span_ends(span_head(name, len), SPAN("-range")));
}

static int note_sampled(struct survey *s, struct diag *diag)
{
	const struct advice *a = s->advice;
	uint32_t id;

	for (uint32_t i = 0; i < a->code.functions.len; i++) {
		const struct function_evidence *known = &a->evidence.functions.at[i];

		if (known->ran || known->match == MATCH_CHANGED)
			s->nearness.at[i] = NEW_CODE_REACH + 1;
		if (known->ran &&
		    (strtab_add(&s->sampled_packages, package_of(strtab_get(&a->code.names, i)),
				&id, diag) < 0 ||
		     map_put(&s->sampled_origins, s->copies->functions.at[i].origin, 0, diag) < 0))
			return -1;
	}
	return 0;
}

static void spread_nearness(struct survey *s)
{
	const struct call_paths *paths = &s->advice->paths;

	for (uint32_t from = NEW_CODE_REACH + 1; from > 1; from--)
		for (size_t i = s->nearness.len; i < paths->all.len; i++) {
			const struct call_path *call = &paths->all.at[i];

			if (call->function != NO_ID &&
			    s->nearness.at[paths->all.at[call->parent].function] == from)
				s->nearness.at[call->function] =
					MAX(s->nearness.at[call->function], from - 1);
		}
}

static const char *exempt_body(const struct survey *s, uint32_t id)
{
	const struct function_evidence *known = &s->advice->evidence.functions.at[id];
	struct span name = strtab_get(&s->advice->code.names, id);

	if (is_runtime(package_of(name)))
		return "in the runtime";
	if (known->match == MATCH_CHANGED)
		return MAY_BE_NEW;
	if (known->ran)
		return NULL;
	/* Without the recorded binary, nothing shows which code it held. */
	if (known->match == MATCH_LIKELY &&
	    strtab_find(&s->sampled_packages, package_of(name)) == NO_ID)
		return "its package may be new";
	if (known->match == MATCH_LIKELY && s->nearness.at[id] > 0)
		return MAY_BE_NEW;
	/* A closure is copied with its function, and a veto would move the samples to this one. */
	if (go_is_closure(name) &&
	    map_get(&s->sampled_origins, s->copies->functions.at[id].origin) != NO_ID)
		return "ran under another name";
	return NULL;
}

/* The samples of a callee that has changed show as a call of an unknown one at its site. */
static const char *exempt_call(const struct survey *s, const struct call_path *call)
{
	const struct advice *a = s->advice;
	uint32_t seen_in = s->copies->of_path.at[call->parent].seen_as;

	if (a->paths.all.at[call->parent].reason)
		return a->paths.all.at[call->parent].reason;
	if (call->function == NO_ID || a->evidence.lines.at[call->site].in_doubt ||
	    (seen_in != NO_ID && paths_find_call(&a->paths, seen_in, call->site, NO_ID) != NO_ID))
		return MAY_BE_NEW;
	return NULL;
}

int exemptions_find(struct advice *advice, const struct copies *copies, struct diag *diag)
{
	struct survey s = { .advice = advice, .copies = copies };
	bool failed = vec_resize(&s.nearness, advice->code.functions.len, diag) < 0 ||
		      note_sampled(&s, diag) < 0;

	if (!failed)
		spread_nearness(&s);
	for (uint32_t i = 0; i < advice->paths.all.len && !failed; i++) {
		struct call_path *path = &advice->paths.all.at[i];

		path->reason = path->parent == NO_ID ? exempt_body(&s, i) : exempt_call(&s, path);
	}
	strtab_free(&s.sampled_packages);
	map_free(&s.sampled_origins);
	vec_free(&s.nearness);
	return failed ? -1 : 0;
}
