/* Any bytes as a trace. What is read, or saved, must count each moment once. */
#include "formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct sum {
	struct span_sink sink;
	uint64_t exclusive;
};

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	(void)diag;
	if (span->exclusive[MEASURE_REAL] < 0 ||
	    span->exclusive[MEASURE_REAL] > span->inclusive[MEASURE_REAL])
		abort();
	((struct sum *)sink)->exclusive += (uint64_t)span->exclusive[MEASURE_REAL];
	return 0;
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	(void)diag;
	if (((struct sum *)sink)->exclusive != (uint64_t)input->whole[MEASURE_REAL])
		abort();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int skip = 0; skip < 2; skip++) {
		const struct read_options options = { .from = &trace_format, .skip_bad = skip };
		struct span_model model;
		struct sum sum = {
			.sink = { .model = &model, .add_span = add_span, .end_input = end_input }
		};
		struct diag diag = { 0 };
		struct input in;

		if (span_model_init(&model, &diag) == 0 &&
		    input_open_memory(&in, "in", (struct span){ (const char *)data, size },
				      &diag) == 0) {
			if (format_read_spans(&in, &options, &sum.sink, &diag) < 0 && !diag.located)
				abort();
			input_close(&in);
		}
		span_model_free(&model);
	}
	return 0;
}
