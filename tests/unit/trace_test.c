#include "formats/formats.h"
#include "support/unit.h"

enum { SCOPES = 30 };

/* Scopes are named by their number. */
struct seen {
	struct span_sink sink;
	struct span_model model;
	int64_t exclusive[SCOPES], whole;
	struct buffer arguments;
};

static int add_span(struct span_sink *sink, const struct timed_span *span, struct diag *diag)
{
	struct seen *seen = (struct seen *)sink;
	uint64_t number;

	assert_true(span_to_u64(span_model_string(sink->model, span->name), &number));
	seen->exclusive[number] += span->exclusive[MEASURE_REAL];
	for (size_t i = 0; i < span->argument_count; i++)
		buffer_printf(&seen->arguments, "%s=%s ",
			      span_model_string(sink->model, span->arguments[i].key).ptr,
			      span_model_string(sink->model, span->arguments[i].value).ptr);
	return buffer_check(&seen->arguments, diag);
}

static int end_input(struct span_sink *sink, const struct span_input *input, struct diag *diag)
{
	(void)diag;
	((struct seen *)sink)->whole = input->whole[MEASURE_REAL];
	return 0;
}

static void read_trace(struct seen *seen, struct span text)
{
	const struct read_options options = { 0 };
	struct diag diag = { 0 };
	struct input in;

	*seen = (struct seen){
		.sink = { .model = &seen->model, .add_span = add_span, .end_input = end_input }
	};
	assert_ok(span_model_init(&seen->model, &diag));
	assert_ok(input_open_memory(&in, "in", text, &diag));
	assert_ok(format_read_spans(&in, &options, &seen->sink, &diag));
	input_close(&in);
	span_model_free(&seen->model);
}

struct event {
	char phase;
	int scope, time, length;
};

/* Opens or closes a scope at each tick, and gives the tick to the innermost. */
static size_t run_program(struct event *events, int64_t *exclusive, uint64_t *seed)
{
	int open[SCOPES], depth = 0, scopes = 0;
	size_t count = 0;

	for (int time = 0; scopes < SCOPES || depth > 0; time++) {
		if (scopes < SCOPES && (depth == 0 || random_below(seed, 2))) {
			open[depth++] = (int)count;
			events[count++] =
				(struct event){ "XB"[random_below(seed, 2)], scopes++, time, 0 };
		} else {
			struct event *begin = &events[open[--depth]];

			begin->length = time - begin->time;
			if (begin->phase == 'B')
				events[count++] = (struct event){ 'E', begin->scope, time, 0 };
		}
		if (depth > 0)
			exclusive[events[open[depth - 1]].scope]++;
	}
	return count;
}

TEST(shuffled_events_give_each_tick_to_its_scope)
{
	for (uint64_t round = 0, seed = 1; round < 500; round++) {
		int64_t exclusive[SCOPES] = { 0 }, whole = 0;
		struct event events[2 * SCOPES];
		struct buffer text = { 0 };
		struct seen seen;

		for (size_t left = run_program(events, exclusive, &seed); left > 0; left--) {
			struct event *e = &events[random_below(&seed, (uint32_t)left)];

			buffer_printf(
				&text,
				"%c{\"ph\":\"%c\",\"name\":\"%d\",\"ts\":%de-3,\"dur\":0.%03d}",
				text.len > 0 ? ',' : '[', e->phase, e->scope, e->time, e->length);
			*e = events[left - 1];
		}
		read_trace(&seen, buffer_span(&text));
		for (int i = 0; i < SCOPES; i++) {
			assert_int_equal(seen.exclusive[i], exclusive[i]);
			whole += exclusive[i];
		}
		assert_int_equal(seen.whole, whole);
		buffer_free(&text);
	}
}

TEST(arguments_are_flattened_and_those_of_the_end_win)
{
	struct seen seen;

	read_trace(&seen,
		   SPAN("[{\"args\":{\"n\":0,\"f\":{\"t\":[\"a\",{\"b\":true},[]],\"u\":1.50}},"
			"\"ph\":\"B\",\"name\":\"0\",\"cat\":\"io\",\"ts\":1},"
			"{\"ph\":\"E\",\"ts\":2,\"args\":{\"n\":512}}]"));
	assert_span(buffer_span(&seen.arguments), "n=512 f.t.0=a f.t.1.b=true f.u=1.50 cat=io ");
	buffer_free(&seen.arguments);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shuffled_events_give_each_tick_to_its_scope),
		cmocka_unit_test(arguments_are_flattened_and_those_of_the_end_win),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
