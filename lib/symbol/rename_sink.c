#include "symbol/rename_sink.h"

struct replacement {
	uint32_t frame;
	uint32_t bucket; /* its name, or 0 */
};

/* A run of replacements: one, or a whole inline chain for an address. count is 0 until known. */
struct renamed_frame {
	uint32_t first, count;
};

static int add_replacement(struct rename_sink *s, struct frame frame, struct function function,
			   struct diag *diag)
{
	struct profile *p = s->sink.profile;
	struct replacement replacement;
	int result;

	s->name.len = 0;
	result = rename_function(&s->renamer, profile_string(p, function.name),
				 profile_string(p, function.linkage), &s->name, diag);
	if (result < 0 || buffer_check(&s->name, diag) < 0)
		return -1;
	if (function.linkage == 0)
		function.linkage = function.name;
	if (profile_add_string(p, buffer_span(&s->name), &function.name, diag) < 0 ||
	    profile_add_function(p, function, &frame.function, diag) < 0 ||
	    profile_add_frame(p, frame, &replacement.frame, diag) < 0)
		return -1;
	replacement.bucket = result == RENAME_BUCKET ? function.name : 0;
	return vec_push(&s->replacements, replacement, diag);
}

static int add_chain(struct rename_sink *s, const struct source_location *chain, uint32_t flags,
		     uint32_t module, struct diag *diag)
{
	struct profile *p = s->sink.profile;

	for (size_t i = 0; i < chain->depth; i++) {
		const struct source_frame *from = &chain->frames[i];
		struct function function;
		struct frame frame = { .line = from->line,
				       .column = from->column,
				       .discriminator = from->discriminator,
				       .flags = i > 0 ? FRAME_INLINED : flags };

		if (source_intern_strings(p, from->function, module, &function, diag) < 0 ||
		    add_replacement(s, frame, function, diag) < 0)
			return -1;
	}
	return 0;
}

static int rename_once(struct rename_sink *s, uint32_t id, struct diag *diag)
{
	struct backtrace_binaries *binaries = s->renamer.options.binaries;
	const struct frame *frame = profile_frame(s->sink.profile, id);
	const struct function *function = profile_function(s->sink.profile, frame->function);
	struct span name = profile_string(s->sink.profile, function->name);
	uint32_t first = (uint32_t)s->replacements.len;
	struct source_location chain = { 0 };
	struct backtrace_entry entry;

	if (id >= s->renamed.len && vec_resize(&s->renamed, (size_t)id + 1, diag) < 0)
		return -1;
	if (binaries && backtrace_find(name, &entry) && entry.end == name.ptr + name.len &&
	    backtrace_locate(binaries, &entry, &chain, diag) < 0)
		return -1;
	if ((chain.depth > 0 ? add_chain(s, &chain, frame->flags, function->module, diag)
			     : add_replacement(s, *frame, *function, diag)) < 0)
		return -1;
	s->renamed.at[id] = (struct renamed_frame){ first, (uint32_t)s->replacements.len - first };
	return 0;
}

static int push_frame(struct rename_sink *s, uint32_t id, struct diag *diag)
{
	if ((id >= s->renamed.len || s->renamed.at[id].count == 0) && rename_once(s, id, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < s->renamed.at[id].count; i++) {
		struct replacement next = s->replacements.at[s->renamed.at[id].first + i];

		if (next.bucket != 0 && s->buckets.len > 0 && vec_last(&s->buckets) == next.bucket)
			continue;
		if (vec_push(&s->stack, next.frame, diag) < 0 ||
		    vec_push(&s->buckets, next.bucket, diag) < 0)
			return -1;
	}
	if (sample_check_depth(s->stack.len, diag) < 0)
		return -1;
	return vec_push(&s->depths, (uint32_t)s->stack.len, diag);
}

static int add_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct rename_sink *s = (struct rename_sink *)sink;
	struct sample renamed = *sample;

	s->depths.len = MIN(s->depths.len, sample->shared);
	renamed.shared = s->depths.len > 0 ? vec_last(&s->depths) : 0;
	s->stack.len = s->buckets.len = renamed.shared;
	for (size_t i = s->depths.len; i < sample->depth; i++)
		if (push_frame(s, sample->frames[i], diag) < 0)
			return -1;
	renamed.frames = s->stack.at;
	renamed.depth = s->stack.len;
	renamed.addresses = NULL;
	return s->next->add_sample(s->next, &renamed, diag);
}

static int end_input(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	struct rename_sink *s = (struct rename_sink *)sink;

	return s->next->end_input(s->next, recording, diag);
}

void rename_sink_init(struct rename_sink *s, const struct rename_options *options,
		      struct sink *next)
{
	*s = (struct rename_sink){
		.sink = { .profile = next->profile,
			  .add_sample = add_sample,
			  .end_input = end_input },
		.next = next,
		.renamer = { .options = *options },
	};
}

void rename_sink_free(struct rename_sink *s)
{
	renamer_free(&s->renamer);
	vec_free(&s->renamed);
	vec_free(&s->replacements);
	vec_free(&s->stack);
	vec_free(&s->depths);
	vec_free(&s->buckets);
	buffer_free(&s->name);
}
