#include "stacks.h"

#include "profile/weight.h"

static int learn_frame(struct stacks *s, uint32_t id, struct diag *diag)
{
	const struct profile *p = &s->profile;
	const struct frame *frame = profile_frame(p, id);
	const struct function *function = profile_function(p, frame->function);
	uint32_t kind = profile_module(p, function->module)->kind;

	if (vec_resize(&s->name_of_frame, strtab_count(&p->frames), diag) < 0 ||
	    vec_resize(&s->origins, strtab_count(&p->strings), diag) < 0)
		return -1;
	s->name_of_frame.at[id] = function->name;
	s->origins.at[function->name] |= (kind == MODULE_KERNEL ? ORIGIN_KERNEL
					  : kind == MODULE_JIT	? ORIGIN_JIT
								: ORIGIN_USER) |
					 (frame->flags & FRAME_INLINED ? 0 : ORIGIN_CALLED);
	return 0;
}

/* The thread's name, if there is one, is the outermost frame. */
static int name_frames(struct stacks *s, struct sample *sample, struct diag *diag)
{
	size_t first = sample->command != 0, depth = first + sample->depth;
	size_t shared = s->reversed || sample->command != s->last_command ? 0 : sample->shared;

	if (vec_resize(&s->names, depth, diag) < 0)
		return -1;
	if (first)
		s->names.at[s->reversed ? depth - 1 : 0] = sample->command;
	for (size_t i = shared; i < sample->depth; i++) {
		uint32_t id = sample->frames[i];

		if ((id >= s->name_of_frame.len || s->name_of_frame.at[id] == 0) &&
		    learn_frame(s, id, diag) < 0)
			return -1;
		s->names.at[s->reversed ? sample->depth - 1 - i : first + i] =
			s->name_of_frame.at[id];
	}
	s->last_command = sample->command;
	sample->frames = s->names.at;
	sample->depth = depth;
	sample->shared = shared > 0 ? first + shared : 0;
	return 0;
}

/* Each unbroken run of a frame gets an id of its own, so that the tree keeps runs apart. */
static int separate_runs(struct stacks *s, struct sample *sample, struct diag *diag)
{
	size_t same = 0;

	if (vec_push(&s->names, NAME_OF_GAP, diag) < 0)
		return -1;
	while (same < MIN(s->runs.len, s->names.len) &&
	       s->name_of_run.at[s->runs.at[same]] == s->names.at[same])
		same++;
	if (s->name_of_run.len + s->names.len >= CALLTREE_BRANCH)
		return diag_set(diag, "too many frames for a chart; leave out --flamechart");
	for (s->runs.len = same; s->runs.len < s->names.len;)
		if (vec_push(&s->name_of_run, s->names.at[s->runs.len], diag) < 0 ||
		    vec_push(&s->runs, (uint32_t)s->name_of_run.len - 1, diag) < 0)
			return -1;
	sample->frames = s->runs.at;
	sample->depth = s->runs.len;
	sample->shared = same;
	return 0;
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct stacks *s = (struct stacks *)sink;
	struct sample named = *sample;

	if (name_frames(s, &named, diag) < 0 || (s->in_order && separate_runs(s, &named, diag) < 0))
		return -1;
	return calltree_add_sample(&s->tree, &named, diag);
}

static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct stacks *s = (struct stacks *)sink;
	struct weight_choice choice = { .weight = s->column_name };
	const struct profile *p = &s->profile;
	uint32_t event, column;

	if (weight_choose(p, recording, choice, &event, &column, diag) < 0)
		return -1;
	if (s->column != NO_ID && column != s->column)
		return diag_set(
			diag,
			"it is weighed by %s and the input before it by %s; choose with --column",
			weight_name(p, column).ptr, weight_name(p, s->column).ptr);
	s->column = column;
	return calltree_end_input(&s->tree, &s->profile, recording, diag);
}

int stacks_init(struct stacks *s, const char *column_name, bool reversed, bool in_order,
		struct diag *diag)
{
	*s = (struct stacks){
		.sink = { .profile = &s->profile,
			  .add_sample = add_sample,
			  .end_input = end_input },
		.column_name = column_name,
		.column = NO_ID,
		.reversed = reversed,
		.in_order = in_order,
	};
	return profile_init(&s->profile, diag);
}

void stacks_free(struct stacks *s)
{
	calltree_free(&s->tree);
	profile_free(&s->profile);
	vec_free(&s->origins);
	vec_free(&s->name_of_frame);
	vec_free(&s->names);
	vec_free(&s->runs);
	vec_free(&s->name_of_run);
}
