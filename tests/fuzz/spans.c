/* Any bytes as timed scopes, strictly and for what can be saved. Exclusive time must add up. */
#include "formats/formats.h"
#include "fuzz.h"

struct checker {
	struct span_sink sink;
	uint64_t by_span[MEASURES], by_path[MEASURES];
};

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	(void)diag;
	for (int m = 0; m < MEASURES; m++) {
		require(span->exclusive[m] >= 0 && span->exclusive[m] <= span->inclusive[m]);
		((struct checker *)sink)->by_span[m] += span->exclusive[m];
	}
	return 0;
}

static int add_total(struct span_sink *sink, const struct path_total *total, struct diag *diag)
{
	(void)diag;
	for (int m = 0; m < MEASURES; m++) {
		require(total->exclusive[m] >= 0);
		((struct checker *)sink)->by_span[m] += total->moved[m];
		((struct checker *)sink)->by_path[m] += total->exclusive[m];
	}
	return 0;
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	const struct checker *c = (struct checker *)sink;

	(void)diag;
	require(memcmp(c->by_span, input->whole, sizeof c->by_span) == 0);
	require(memcmp(c->by_path, input->whole, sizeof c->by_path) == 0);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct format *from = NULL;
	struct diag unknown;

	if (fuzz_format())
		require((from = format_of_spans_named(fuzz_format(), &unknown)) != NULL);
	for (int salvage = 0; salvage <= 1; salvage++) {
		struct read_options options = { .from = from, .skip_bad = salvage };
		struct span content = fuzz_span(data, size);
		struct span_model model;
		struct checker c = { .sink = { .model = &model,
					       .add_span = add_span,
					       .add_total = add_total,
					       .end_input = end_input } };
		struct diag diag = { 0 };
		struct input in;

		require(span_model_init(&model, &diag) == 0);
		if (input_open_memory(&in, "in", content, &diag) == 0) {
			require(format_read_spans(&in, &options, &c.sink, &diag) == 0 ||
				diag.located);
			input_close(&in);
		}
		span_model_free(&model);
	}
	return 0;
}
