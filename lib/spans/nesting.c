#include "spans/nesting.h"

#include <sys/queue.h>

#include "spans/paths.h"

struct open_scope {
	uint32_t path;
	unsigned measures;
	uint64_t weight;
	int64_t start[MEASURES], children[MEASURES];
	size_t arguments_before, key_values_before;
};

struct track {
	struct nesting *nesting;
	TAILQ_ENTRY(track) link;
	struct span_thread thread;

	struct reading last; /* of each measure, the last value that it had */
	/* The sums of all steps forward, so that no scope is shorter than those inside it. */
	int64_t clocks[MEASURES];

	VEC(struct open_scope) stack; /* the first entry stands for the thread */
	VEC(struct span_pair) arguments, key_values;
	u32_vec open_counts; /* by name slot */
	struct thread_paths paths;
	uint32_t path; /* of the innermost scope or key-value */
};

struct nesting {
	struct span_sink *sink;
	struct span_input input;
	TAILQ_HEAD(, track) tracks;
	int64_t earliest, latest;
	uint64_t steps_back;
};

struct nesting *nesting_new(struct span_sink *sink, const char *name, struct diag *diag)
{
	struct nesting *n = malloc(sizeof *n);

	if (!n) {
		(void)diag_no_memory(diag);
		return NULL;
	}
	*n = (struct nesting){
		.sink = sink, .input.name = name, .earliest = INT64_MAX, .latest = INT64_MIN
	};
	TAILQ_INIT(&n->tracks);
	return n;
}

static void track_free(struct track *t)
{
	TAILQ_REMOVE(&t->nesting->tracks, t, link);
	vec_free(&t->stack);
	vec_free(&t->arguments);
	vec_free(&t->key_values);
	vec_free(&t->open_counts);
	thread_paths_free(&t->paths);
	free(t);
}

void nesting_free(struct nesting *n)
{
	if (!n)
		return;
	for (struct track *t = TAILQ_FIRST(&n->tracks), *next; t; t = next) {
		next = TAILQ_NEXT(t, link);
		track_free(t);
	}
	free(n);
}

struct track *nesting_add_track(struct nesting *n, struct span_thread thread, struct diag *diag)
{
	struct track *t = malloc(sizeof *t);

	if (!t) {
		(void)diag_no_memory(diag);
		return NULL;
	}
	thread.number = n->input.thread_count++;
	*t = (struct track){ .nesting = n, .thread = thread };
	TAILQ_INSERT_TAIL(&n->tracks, t, link);
	if (thread_paths_init(&t->paths, diag) < 0 || vec_resize(&t->stack, 1, diag) < 0)
		return NULL;
	return t;
}

static int too_long(struct diag *diag)
{
	return diag_set(diag, "the times add up to more than 63 bits");
}

int track_advance(struct track *t, const struct reading *at, struct diag *diag)
{
	struct nesting *n = t->nesting;

	for (int m = 0; m < MEASURES; m++) {
		int64_t step;

		if (!(at->measures >> m & 1))
			continue;
		if (t->last.measures >> m & 1) {
			if (__builtin_sub_overflow(at->values[m], t->last.values[m], &step) ||
			    __builtin_add_overflow(t->clocks[m], MAX(step, 0), &t->clocks[m]))
				return too_long(diag);
			n->steps_back += m == MEASURE_REAL && step < 0;
		}
		t->last.values[m] = at->values[m];
	}
	t->last.measures |= at->measures;
	if (at->measures >> MEASURE_REAL & 1) {
		n->earliest = MIN(n->earliest, at->values[MEASURE_REAL]);
		n->latest = MAX(n->latest, at->values[MEASURE_REAL]);
	}
	return 0;
}

static int check_depth(const struct track *t, struct diag *diag)
{
	if (t->stack.len + t->key_values.len > NESTING_MAX_DEPTH)
		return diag_set(diag, "scopes and key-values nest deeper than the limit of %zu",
				NESTING_MAX_DEPTH);
	return 0;
}

int track_begin(struct track *t, const struct span_start *start, const struct reading *at,
		struct diag *diag)
{
	struct open_scope *scope;
	uint32_t slot;

	if (check_depth(t, diag) < 0 || track_advance(t, at, diag) < 0 ||
	    vec_reserve(&t->stack, 1, diag) < 0 ||
	    thread_paths_scope(&t->paths, t->nesting->sink->model, t->path, start->name, &t->path,
			       diag) < 0)
		return -1;
	slot = t->paths.all.at[t->path].name_slot;
	if (slot >= t->open_counts.len && vec_resize(&t->open_counts, slot + 1, diag) < 0)
		return -1;
	t->open_counts.at[slot]++;

	scope = &t->stack.at[t->stack.len++];
	scope->path = t->path;
	scope->measures = at->measures;
	scope->weight = start->weight;
	scope->arguments_before = t->arguments.len;
	scope->key_values_before = t->key_values.len;
	memcpy(scope->start, t->clocks, sizeof scope->start);
	memset(scope->children, 0, sizeof scope->children);
	for (size_t i = 0; i < start->argument_count; i++)
		if (vec_push(&t->arguments, start->arguments[i], diag) < 0)
			return -1;
	if (!t->nesting->sink->begin_span)
		return 0;
	return t->nesting->sink->begin_span(t->nesting->sink, &t->thread, start->name,
					    start->arguments, start->argument_count, diag);
}

/* Sets the values of the innermost scope, and adds them to the children of the one around it. */
static void measure(struct track *t, struct timed_span *span)
{
	struct open_scope *scope = &vec_last(&t->stack), *around = scope - 1;

	for (int m = 0; m < MEASURES; m++) {
		bool has = span->measures >> m & 1;

		span->inclusive[m] = has ? t->clocks[m] - scope->start[m] : 0;
		span->exclusive[m] = has ? span->inclusive[m] - scope->children[m] : 0;
		around->children[m] += span->exclusive[m] + scope->children[m];
	}
}

int track_end(struct track *t, const struct reading *at, struct diag *diag)
{
	const struct open_scope *scope = &vec_last(&t->stack);
	const struct thread_path *path = &t->paths.all.at[scope->path];
	struct nesting *n = t->nesting;
	struct timed_span span;

	if (at && track_advance(t, at, diag) < 0)
		return -1;
	span.thread = &t->thread;
	span.node = path->node;
	span.name = path->name;
	span.weight = scope->weight;
	span.measures = at ? scope->measures & at->measures : scope->measures;
	span.is_recursive = --t->open_counts.at[path->name_slot] > 0;
	span.is_cut_off = !at;
	span.argument_count = t->arguments.len - scope->arguments_before;
	span.arguments = span.argument_count > 0 ? &t->arguments.at[scope->arguments_before] : NULL;
	span.key_values = t->key_values.at;
	span.key_value_count = t->key_values.len;
	span.own_key_values = t->key_values.len - scope->key_values_before;
	measure(t, &span);

	t->arguments.len = scope->arguments_before;
	t->key_values.len = scope->key_values_before;
	t->path = path->parent;
	t->stack.len--;
	n->input.span_count++;
	n->input.measures |= span.measures;
	if (thread_paths_add(&t->paths, scope->path, &span, diag) < 0)
		return -1;
	return n->sink->add_span ? n->sink->add_span(n->sink, &span, diag) : 0;
}

int track_key_value(struct track *t, struct span_pair pair, struct diag *diag)
{
	if (check_depth(t, diag) < 0 || vec_push(&t->key_values, pair, diag) < 0)
		return -1;
	return thread_paths_key_value(&t->paths, t->nesting->sink->model, t->path, pair, &t->path,
				      diag);
}

uint32_t track_innermost(const struct track *t)
{
	return t->stack.len > 1 ? t->paths.all.at[vec_last(&t->stack).path].name : NO_ID;
}

bool track_is_open(const struct track *t, uint32_t name)
{
	uint32_t slot = map_get(&t->paths.name_slots, name);

	return slot < t->open_counts.len && t->open_counts.at[slot] > 0;
}

int track_finish(struct track *t, struct diag *diag)
{
	struct span_input *input = &t->nesting->input;
	int64_t idle[MEASURES];

	while (t->stack.len > 1)
		if (track_end(t, NULL, diag) < 0)
			return -1;
	for (int m = 0; m < MEASURES; m++)
		idle[m] = t->clocks[m] - t->stack.at[0].children[m];
	if (thread_paths_report(&t->paths, &t->thread, idle, t->nesting->sink, diag) < 0)
		return -1;
	for (int m = 0; m < MEASURES; m++)
		if (__builtin_add_overflow(input->whole[m], t->clocks[m] - idle[m],
					   &input->whole[m]))
			return too_long(diag);
	input->has_estimates |= t->paths.has_weights;
	track_free(t);
	return 0;
}

int nesting_finish(struct nesting *n, int64_t start_ns, struct diag *diag)
{
	for (struct track *t = TAILQ_FIRST(&n->tracks), *next; t; t = next) {
		next = TAILQ_NEXT(t, link);
		if (track_finish(t, diag) < 0)
			return -1;
	}
	if (n->earliest < n->latest &&
	    __builtin_sub_overflow(n->latest, n->earliest, &n->input.duration_ns))
		return too_long(diag);
	if (n->steps_back > 0)
		diag_warn(diag,
			  "%s: the wall clock steps back %" PRIu64
			  " time%s; it is taken to have stood still there",
			  n->input.name, n->steps_back, n->steps_back == 1 ? "" : "s");
	n->input.start_ns = start_ns;
	return n->sink->end_input(n->sink, &n->input, diag);
}
