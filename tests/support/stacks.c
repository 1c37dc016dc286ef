#include "support/stacks.h"

#include <ctype.h>

#include "support/unit.h"

void stacks_random(uint64_t *seed, struct plain_sample *samples, size_t count)
{
	static const struct plain_function functions[] = {
		{ "f", "a.c", 10, NULL },
		{ "g", "a.c", 20, NULL },
		{ "f", "b.c", 11, NULL },
		{ "h", "b.c", 30, NULL },
	};
	uint32_t variety = 1 + random_below(seed, COUNT_OF(functions));

	for (struct plain_sample *s = samples; s < samples + count; s++) {
		s->depth = random_below(seed, STACKS_MAX_DEPTH + 1);
		s->value = (int64_t)random_below(seed, 9) - 2;
		for (size_t i = 0; i < s->depth; i++) {
			struct plain_frame *frame = &s->frames[i];

			frame->function = &functions[random_below(seed, variety)];
			frame->line = frame->function->first_line + random_below(seed, 3) - 1;
			frame->discriminator = random_below(seed, 8) == 0;
		}
	}
}

static uint32_t add_string(struct profile *p, const char *text)
{
	struct diag diag = { 0 };
	uint32_t id;

	assert_ok(profile_add_string(p, span_of(text ? text : ""), &id, &diag));
	return id;
}

static uint32_t add_frame(struct profile *p, struct plain_frame plain)
{
	struct function function = { .name = add_string(p, plain.function->name),
				     .linkage = add_string(p, plain.function->linkage),
				     .file = add_string(p, plain.function->file),
				     .first_line = plain.function->first_line };
	struct frame frame = { .line = plain.line, .discriminator = plain.discriminator };
	struct diag diag = { 0 };
	uint32_t id;

	assert_ok(profile_add_function(p, function, &frame.function, &diag));
	assert_ok(profile_add_frame(p, frame, &id, &diag));
	return id;
}

void stacks_feed(struct sink *sink, const struct plain_sample *samples, size_t count,
		 const char *columns, struct recording facts)
{
	struct recording_column declared[8] = { 0 };
	struct sample_value values[COUNT_OF(declared)];
	uint32_t frames[STACKS_MAX_DEPTH];
	struct diag diag = { 0 };
	size_t width = strlen(columns);

	for (size_t c = 0; c < width; c++) {
		char type = (char)tolower(columns[c]);

		declared[c].is_default = type != columns[c];
		assert_ok(profile_add_column(sink->profile, (struct span){ &type, 1 }, SPAN("n"),
					     &declared[c].column, &diag));
	}
	for (const struct plain_sample *s = samples; s < samples + count; s++) {
		struct sample sample = {
			.frames = frames, .depth = s->depth, .values = values, .value_count = width
		};

		for (size_t i = 0; i < s->depth; i++)
			frames[i] = add_frame(sink->profile, s->frames[i]);
		for (size_t c = 0; c < width; c++)
			values[c] =
				(struct sample_value){ declared[c].column,
						       s->value * (tolower(columns[c]) - 'a' + 1) };
		assert_ok(sink->add_sample(sink, &sample, &diag));
	}
	facts.name = "plain";
	facts.columns = declared;
	facts.column_count = width;
	assert_ok(sink->end_input(sink, &facts, &diag));
}

struct buffer stacks_image(const struct plain_sample *samples, size_t count, const char *columns)
{
	struct graph_builder builder;
	struct buffer image = { 0 };
	struct diag diag = { 0 };

	assert_ok(graph_builder_init(&builder, &diag));
	stacks_feed(&builder.sink, samples, count, columns, (struct recording){ 0 });
	assert_ok(graph_builder_finish(&builder, &image, &diag));
	graph_builder_free(&builder);
	return image;
}

int64_t stacks_weigh(const struct graph *g, const char *path)
{
	struct path_weight found;
	struct diag diag = { 0 };
	struct query q;

	query_init(&q, g, g->default_column, false);
	assert_ok(query_path(&q, span_of(path), &found, &diag));
	query_free(&q);
	return found.weight;
}
