#include "spans/samples.h"

enum { CALLS = MEASURES };

static const struct {
	const char *type, *unit;
} column_names[] = {
	[MEASURE_REAL] = { "real", "nanoseconds" },
	[MEASURE_USER] = { "user", "nanoseconds" },
	[MEASURE_SYSTEM] = { "system", "nanoseconds" },
	[MEASURE_SWITCHES] = { "context-switches", "count" },
	[CALLS] = { "calls", "count" },
};

/* Adds a column only when it is first needed, so that the profile has none that the input lacks. */
static int need_column(struct span_sampler *s, int which, struct diag *diag)
{
	if (s->columns[which] != NO_ID)
		return 0;
	return profile_add_column(s->samples->profile, span_of(column_names[which].type),
				  span_of(column_names[which].unit), &s->columns[which], diag);
}

/* Totals come depth first, so the frames of the parent are in place. */
static int set_frames(struct span_sampler *s, const struct path_total *total, struct diag *diag)
{
	struct profile *profile = s->samples->profile;
	size_t depth = s->model.nodes.at[total->node].depth;
	bool starts_async = total->thread->is_async && depth == 1;

	depth += total->thread->is_async;
	s->shared = MIN(s->shared, starts_async ? 0 : depth - 1);
	if (vec_resize(&s->frames, depth, diag) < 0 ||
	    (starts_async &&
	     profile_add_named_frame(profile, SPAN("[async]"), &s->frames.at[0], diag) < 0))
		return -1;
	return profile_add_named_frame(profile, span_model_string(&s->model, total->name),
				       &vec_last(&s->frames), diag);
}

static int32_t small_id(int64_t id)
{
	return id >= 0 && id <= INT32_MAX ? (int32_t)id : 0;
}

static int add_total(struct span_sink *sink, const struct path_total *total, struct diag *diag)
{
	struct span_sampler *s = (struct span_sampler *)sink;
	struct sample_value values[MEASURES + 1];
	struct sample sample = { .values = values,
				 .pid = small_id(total->thread->pid),
				 .tid = small_id(total->thread->tid) };

	if (set_frames(s, total, diag) < 0)
		return -1;
	if (s->model.nodes.at[total->node].is_key_value)
		return 0;
	for (int i = 0; i <= CALLS; i++) {
		int64_t value = i == CALLS ? (int64_t)total->calls : total->exclusive[i];

		s->has_moved |= i != CALLS && total->moved[i] != 0;
		if (value == 0)
			continue;
		if (need_column(s, i, diag) < 0)
			return -1;
		values[sample.value_count++] = (struct sample_value){ s->columns[i], value };
	}
	if (profile_add_string(s->samples->profile,
			       span_model_string(&s->model, total->thread->name), &sample.command,
			       diag) < 0)
		return -1;
	sample.frames = s->frames.at;
	sample.depth = s->frames.len;
	sample.shared = s->shared;
	s->shared = s->frames.len;
	return s->samples->add_sample(s->samples, &sample, diag);
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	struct span_sampler *s = (struct span_sampler *)sink;
	unsigned wanted = input->measures | 1 << MEASURE_REAL | 1 << CALLS;
	struct recording_column columns[MEASURES + 1];
	struct recording recording = { .name = input->name,
				       .columns = columns,
				       .start_ns = input->start_ns,
				       .duration_ns = input->duration_ns };

	for (int i = 0; i <= CALLS; i++) {
		if (!(wanted >> i & 1))
			continue;
		if (need_column(s, i, diag) < 0)
			return -1;
		columns[recording.column_count++] =
			(struct recording_column){ .column = s->columns[i],
						   .is_default = i == MEASURE_REAL };
	}
	if (s->has_moved)
		diag_warn(diag,
			  "%s: some scopes were logged only every n-th time, so their weights and "
			  "those of the scopes around them are estimates",
			  input->name);
	return s->samples->end_input(s->samples, &recording, diag);
}

int span_sampler_init(struct span_sampler *s, struct sink *samples, struct diag *diag)
{
	*s = (struct span_sampler){
		.sink = { .model = &s->model, .add_total = add_total, .end_input = end_input },
		.samples = samples,
	};
	for (int i = 0; i <= CALLS; i++)
		s->columns[i] = NO_ID;
	return span_model_init(&s->model, diag);
}

void span_sampler_free(struct span_sampler *s)
{
	span_model_free(&s->model);
	vec_free(&s->frames);
}
