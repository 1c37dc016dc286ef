/* The policy and the Clang profile, on made-up code: functions a to h, of a few equal lines. */
#include <stdio.h>

#include "advice/backend.h"
#include "advice/clang_profile.h"
#include "base/sort.h"
#include "graph/builder.h"
#include "support/unit.h"

enum { FUNCTIONS = 8, LINES = 3, LINE_BYTES = 20, FIRST_LINE = 10, MAX_DEPTH = 16 };
/* It lies in a compilation unit of its own. */
#define FOREIGN 'h'

static struct diag diag;
static struct graph_builder builder;
static struct buffer image, profile;
static struct graph graph;
static struct advice advice;
static struct policy policy;

static void add_function(struct code *code, char name)
{
	struct code_function function = { .first_line = (uint32_t)code->lines.len,
					  .end_line = (uint32_t)code->lines.len + LINES,
					  .bytes = LINES * LINE_BYTES,
					  .unit = name == FOREIGN ? 2 : 1 };
	uint32_t id;

	assert_ok(strtab_add(&code->names, BYTES_OF(name), &id, &diag));
	assert_ok(vec_push(&code->functions, function, &diag));
	for (uint32_t i = 0; i < LINES; i++) {
		struct code_line line = { .function = id, .place = i << 16, .bytes = LINE_BYTES };

		assert_ok(vec_push(&code->lines, line, &diag));
		assert_ok(vec_push(&code->line_keys, pair_of(id, line.place), &diag));
	}
}

static int start(void **state)
{
	(void)state;
	advice = (struct advice){ .code.decode = clang_backend.decode };
	policy = policy_default(GOAL_SIZE);
	image = profile = (struct buffer){ 0 };
	for (int i = 0; i < FUNCTIONS; i++)
		add_function(&advice.code, (char)('a' + i));
	return graph_builder_init(&builder, &diag);
}

static int stop(void **state)
{
	(void)state;
	advice_free(&advice);
	graph_close(&graph);
	graph_builder_free(&builder);
	buffer_free(&image);
	buffer_free(&profile);
	return 0;
}

static uint32_t add_frame(const char *text, uint32_t flags)
{
	struct profile *p = &builder.profile;
	struct module module = { 0 };
	struct function function = { .first_line = FIRST_LINE };
	struct frame frame = { .line = FIRST_LINE + text[1] - '0', .flags = flags };
	uint32_t id;

	assert_ok(profile_add_string(p, SPAN("/bin/app"), &module.path, &diag));
	assert_ok(profile_add_module(p, module, &function.module, &diag));
	assert_ok(profile_add_string(p, (struct span){ text, 1 }, &function.name, &diag));
	assert_ok(profile_add_function(p, function, &frame.function, &diag));
	assert_ok(profile_add_frame(p, frame, &id, &diag));
	return id;
}

/* A stack is like " a1 b2~c0": functions with line offsets, each after a space, or ~ for a gap. */
static void add_stack(const char *text, int64_t count)
{
	uint32_t frames[MAX_DEPTH];
	struct sample_value value = { .value = count };
	struct sample sample = { .frames = frames, .values = &value, .value_count = 1 };

	for (; *text; text += 3)
		frames[sample.depth++] = add_frame(text + 1, *text == '~' ? FRAME_GAP : 0);
	assert_ok(profile_add_count_column(&builder.profile, &value.column, &diag));
	assert_ok(builder.sink.add_sample(&builder.sink, &sample, &diag));
}

static int gather(void)
{
	struct recording_column column = { .is_default = true };
	struct recording recording = { .name = "test", .columns = &column, .column_count = 1 };

	assert_ok(profile_add_count_column(&builder.profile, &column.column, &diag));
	assert_ok(builder.sink.end_input(&builder.sink, &recording, &diag));
	assert_ok(graph_builder_finish(&builder, &image, &diag));
	assert_ok(graph_load(&graph, "test", buffer_span(&image), &diag));
	return evidence_gather(&advice.evidence, &graph, &advice.code,
			       &(struct subject){ .path = "app", .demands = native_demands }, "",
			       &diag);
}

static void advise(void)
{
	assert_ok(gather());
	advice.policy = policy;
	assert_ok(policy_apply(&advice, &diag));
	assert_ok(clang_profile_write(&advice, &profile, &diag));
}

static bool says(const char *text)
{
	return strstr(buffer_text(&profile), text) != NULL;
}

/* Whether each call of a path such as "a1b2c" is to be inlined. */
static bool inlines(const char *text)
{
	const struct call_path *paths = advice.paths.all.at;
	uint32_t id = text[0] - 'a';

	for (; text[1]; text += 2) {
		uint32_t site = (text[0] - 'a') * LINES + text[1] - '0';

		id = paths[id].first_child;
		while (id != NO_ID &&
		       (paths[id].site != site || paths[id].function != (uint32_t)text[2] - 'a'))
			id = paths[id].next_sibling;
		if (id == NO_ID || !paths[id].inlined)
			return false;
	}
	return true;
}

TEST(paths_are_judged_in_context)
{
	add_stack(" a1 c0", 500);
	add_stack(" a1 c1 d0", 500);
	add_stack(" b1 c0", 500);
	add_stack(" b1 c2 e0", 500);
	add_stack(" b1 c1 d0", 1);
	advise();
	assert_true(inlines("a1c1d") && inlines("b1c2e"));
	assert_false(inlines("a1c2e") || inlines("b1c1d"));
	assert_int_equal(advice.heat.at['d' - 'a'], HEAT_HOT);
	assert_int_equal(advice.heat.at['f' - 'a'], HEAT_COLD);
	/* The host of hot paths is hot, though no sample ends in it. */
	assert_int_equal(advice.heat.at[0], HEAT_HOT);
}

TEST(a_cold_call_within_the_threshold_is_not_refused)
{
	add_stack(" a1 b0", 1000);
	add_stack(" a2 c0", 1);
	policy.threshold = LINES * LINE_BYTES;
	advise();
	assert_true(inlines("a2c"));
}

TEST(paths_are_cut_to_the_context)
{
	add_stack(" a1 b0", 1000);
	add_stack(" a1 b1 c0", 1000);
	policy.context = 1;
	advise();
	assert_true(inlines("a1b"));
	assert_false(inlines("a1b1c"));
}

TEST(a_call_across_a_gap_ran_but_names_no_callee)
{
	add_stack(" a1~b0", 1000);
	advise();
	assert_false(inlines("a1b"));
	assert_true(says("\n 0.0: 0\n 1.0: "));
	assert_false(says("\n 1.0: 0\n 2.0: 0\nb:"));
	assert_false(says(" b:"));
	assert_int_equal(advice.heat.at[1], HEAT_HOT);
}

TEST(a_callee_in_another_unit_keeps_its_samples)
{
	add_stack(" a1 h0", 1000);
	advise();
	assert_false(inlines("a1h"));
	assert_true(advice.paths.all.at[FOREIGN - 'a'].self == 1000);
}

TEST(recursion_is_not_unrolled)
{
	add_stack(" a1 b1 a1 b0", 1000);
	add_stack(" a1 b1 a0", 1000);
	advise();
	assert_true(inlines("a1b"));
	assert_false(inlines("a1b1a"));
}

TEST(a_difference_of_profiles_is_refused)
{
	add_stack(" a1 b0", 2000);
	add_stack(" a1 c0", -1000);
	assert_fault(gather(), "negative weights");
}

/* Starts anew with one long function and many brief ones, of which some have one sample. */
static void spread_samples(int hit_once)
{
	enum { BRIEF = 140 };

	stop(NULL);
	assert_ok(start(NULL));
	for (int i = FUNCTIONS; i <= BRIEF; i++)
		add_function(&advice.code, (char)('a' + i));
	add_stack(" a1 a0", 600);
	for (int i = 1; i <= hit_once; i++)
		add_stack((char[]){ ' ', 'a', '1', ' ', (char)('a' + i), '0', 0 }, 1);
}

static double cold_share_of_unsampled(int hit_once)
{
	double cold = 0, unsampled = 0;

	spread_samples(hit_once);
	advise();
	for (size_t i = 1 + (size_t)hit_once; i < advice.heat.len; i++) {
		unsampled++;
		cold += advice.heat.at[i] == HEAT_COLD;
	}
	return cold / unsampled;
}

TEST(advice_is_gentler_the_more_the_samples_may_have_missed)
{
	double some = cold_share_of_unsampled(20), many = cold_share_of_unsampled(60);

	assert_true(cold_share_of_unsampled(0) == 1);
	assert_true(many < some && some < 1);
	spread_samples(100);
	assert_fault(gather(), "too thin: its samples may have missed 14%");
}

static void add_distinct_stacks(int64_t samples_of_each)
{
	for (int i = 0; i < 200; i++) {
		char text[] = " a0 b0 c0 d0 e0 f0 g0 h0";

		for (int bit = 0; bit < 8; bit++)
			text[3 * bit + 2] = i >> bit & 1 ? '1' : '0';
		add_stack(text, samples_of_each);
	}
}

TEST(a_trimmed_graph_counts_its_lightest_stack_as_one_sample)
{
	add_distinct_stacks(5);
	assert_fault(gather(), "only 200 samples");
}

TEST(one_stack_of_one_sample_shows_that_a_graph_is_whole)
{
	add_distinct_stacks(5);
	add_stack(" a0 h0", 1);
	assert_ok(gather());
	assert_true(advice.evidence.samples == 1001);
}

TEST(each_sample_lands_in_one_body_that_is_built)
{
	double wanted[FUNCTIONS] = { 0 }, got[FUNCTIONS] = { 0 };
	uint64_t seed = 1;

	for (int i = 0; i < 3000; i++) {
		char text[3 * MAX_DEPTH + 1] = "";
		uint32_t depth = 2 + random_below(&seed, MAX_DEPTH - 2), function = 0;
		uint32_t count = 1 + random_below(&seed, 4);

		for (uint32_t d = 0; d < depth; d++) {
			function = (function + random_below(&seed, 3)) % FUNCTIONS;
			snprintf(text + 3 * d, 4, "%c%c%c", random_below(&seed, 20) ? ' ' : '~',
				 'a' + function, '0' + random_below(&seed, 2));
		}
		add_stack(text, count);
		wanted[function] += count;
	}
	advise();
	for (size_t i = 0; i < advice.paths.all.len; i++) {
		const struct call_path *path = &advice.paths.all.at[i];

		if (path->parent == NO_ID || path->inlined)
			got[path->function] += path->self;
	}
	assert_true(inlines("a0b0c"));
	for (int i = 0; i < FUNCTIONS; i++)
		assert_true(got[i] == wanted[i]);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(paths_are_judged_in_context),
		CASE(a_cold_call_within_the_threshold_is_not_refused),
		CASE(paths_are_cut_to_the_context),
		CASE(a_call_across_a_gap_ran_but_names_no_callee),
		CASE(a_callee_in_another_unit_keeps_its_samples),
		CASE(recursion_is_not_unrolled),
		CASE(a_difference_of_profiles_is_refused),
		CASE(advice_is_gentler_the_more_the_samples_may_have_missed),
		CASE(a_trimmed_graph_counts_its_lightest_stack_as_one_sample),
		CASE(one_stack_of_one_sample_shows_that_a_graph_is_whole),
		CASE(each_sample_lands_in_one_body_that_is_built),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
