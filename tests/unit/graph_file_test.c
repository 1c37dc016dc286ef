/* The bytes of a graph: the same however they were merged, and refused when damaged. */
#include "graph/replay.h"
#include "support/graphs.h"
#include "support/stacks.h"
#include "support/unit.h"

enum { INPUTS = 4, SAMPLES = 12 };

struct plain_input {
	struct plain_sample samples[SAMPLES];
	const char *columns;
	struct recording facts;
};

/* Merges the graph `earlier`, unless it is empty, with the inputs. Frees it. */
static struct buffer merge(struct buffer earlier, const struct plain_input *inputs, size_t count)
{
	struct graph_builder builder;
	struct buffer image = { 0 };
	struct diag diag = { 0 };
	struct graph g;

	assert_ok(graph_builder_init(&builder, &diag));
	for (size_t i = 0; i < count; i++)
		stacks_feed(&builder.sink, inputs[i].samples, SAMPLES, inputs[i].columns,
			    inputs[i].facts);
	if (earlier.len > 0) {
		assert_ok(graph_load(&g, "g", buffer_span(&earlier), &diag));
		assert_ok(graph_replay(&g, &builder.sink, &diag));
		graph_close(&g);
	}
	assert_ok(graph_builder_finish(&builder, &image, &diag));
	graph_builder_free(&builder);
	buffer_free(&earlier);
	return image;
}

static void expect_same(const struct buffer *want, struct buffer got)
{
	assert_true(span_equal(buffer_span(want), buffer_span(&got)));
	buffer_free(&got);
}

static void random_input(uint64_t *seed, struct plain_input *input)
{
	static const char *const columns[] = { "Ab", "aB", "Ba", "abC", "Dba", "cAb", "A", "aC" };

	stacks_random(seed, input->samples, SAMPLES);
	input->columns = columns[random_below(seed, COUNT_OF(columns))];
	input->facts = (struct recording){ 0 };
	input->facts.start_ns = random_below(seed, 3);
	input->facts.duration_ns = random_below(seed, 100);
	input->facts.period = random_below(seed, 3);
	input->facts.lost = random_below(seed, 3);
}

TEST(order_and_grouping_do_not_change_the_bytes)
{
	const struct buffer none = { 0 };

	for (uint64_t seed = 0, round = 0; round < 300; round++) {
		struct plain_input inputs[INPUTS], shuffled[INPUTS];
		struct buffer want, halves[2], joined = { 0 };
		struct diag diag = { 0 };

		for (uint32_t i = 0; i < INPUTS; i++) {
			uint32_t place = random_below(&seed, i + 1);

			random_input(&seed, &inputs[i]);
			shuffled[i] = place < i ? shuffled[place] : inputs[i];
			shuffled[place] = inputs[i];
		}
		want = merge(none, inputs, INPUTS);
		for (size_t cut = 1; cut <= INPUTS; cut++)
			expect_same(&want, merge(merge(none, shuffled, cut), shuffled + cut,
						 INPUTS - cut));
		expect_same(&want, merge(none, shuffled, INPUTS));
		halves[0] = merge(none, shuffled, 2);
		halves[1] = merge(none, shuffled + 2, INPUTS - 2);
		assert_ok(graphs_convert(
			(struct span[]){ buffer_span(&halves[0]), buffer_span(&halves[1]) }, 2,
			NULL, &joined, &diag));
		expect_same(&want, joined);
		buffer_free(&halves[0]);
		buffer_free(&halves[1]);
		buffer_free(&want);
	}
}

TEST(durations_add_and_the_earliest_start_wins)
{
	const struct plain_input inputs[] = {
		{ .columns = "Ab", .facts = { .start_ns = 9, .duration_ns = 1 } },
		{ .columns = "Bac", .facts = { .start_ns = 4, .duration_ns = 2 } },
		{ .columns = "Ab", .facts = { .duration_ns = 4 } },
	};
	struct buffer image = merge((struct buffer){ 0 }, inputs, COUNT_OF(inputs));
	struct diag diag = { 0 };
	struct graph g;

	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	assert_int_equal(g.start_ns, 4);
	assert_int_equal(g.duration_ns, 7);
	assert_int_equal(g.column_count, 2);
	assert_span(g.columns[g.default_column].type, "b");
	graph_close(&g);
	buffer_free(&image);
}

static struct buffer small_image(void)
{
	struct plain_input input;
	uint64_t seed = 7;

	random_input(&seed, &input);
	return merge((struct buffer){ 0 }, &input, 1);
}

/* Of the exact size, so that a sanitizer sees a read past its end. */
static char *copy_of(const struct buffer *image, size_t len)
{
	char *copy = malloc(MAX(len, 1));

	if (!copy)
		abort();
	return memcpy(copy, image->at, len);
}

TEST(every_truncation_and_changed_bit_is_refused)
{
	struct buffer image = small_image();
	struct diag diag = { 0 };
	struct graph g;

	for (size_t at = 0; at < image.len; at++) {
		char *cut = copy_of(&image, at);

		assert_fault(graph_load(&g, "g", (struct span){ cut, at }, &diag), "g: offset ");
		free(cut);
		for (unsigned char mask = 1; mask != 0; mask = (unsigned char)(mask * 2)) {
			((unsigned char *)image.at)[at] ^= mask;
			assert_fault(graph_load(&g, "g", buffer_span(&image), &diag), "g: offset ");
			((unsigned char *)image.at)[at] ^= mask;
		}
	}
	buffer_add_char(&image, 0);
	assert_fault(graph_load(&g, "g", buffer_span(&image), &diag), "bytes follow");
	buffer_free(&image);
}

TEST(a_newer_version_is_refused)
{
	struct buffer image = small_image();
	struct diag diag = { 0 };
	struct graph g;

	image.at[8]++;
	graphs_forge_checksums(image.at, image.len);
	assert_fault(graph_load(&g, "g", buffer_span(&image), &diag), "offset 8: format version 2");
	buffer_free(&image);
}

TEST(forged_checksums_cause_no_crash)
{
	static const unsigned char changes[] = { 0x01, 0x04, 0x20, 0xff };
	struct buffer image = small_image();
	size_t opened = 0;

	for (size_t i = 0; i < image.len * COUNT_OF(changes); i++) {
		char *forged = copy_of(&image, image.len);
		struct diag diag = { 0 };
		struct graph g;

		((unsigned char *)forged)[i % image.len] ^= changes[i / image.len];
		graphs_forge_checksums(forged, image.len);
		if (graph_load(&g, "g", (struct span){ forged, image.len }, &diag) < 0) {
			assert_non_null(strstr(diag.text, "g: offset "));
		} else {
			opened++;
			assert_true(graphs_exercise(&g, &diag) == 0 || diag.text[0] != '\0');
			graph_close(&g);
		}
		free(forged);
	}
	assert_true(opened > image.len);
	buffer_free(&image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(order_and_grouping_do_not_change_the_bytes),
		cmocka_unit_test(durations_add_and_the_earliest_start_wins),
		cmocka_unit_test(every_truncation_and_changed_bit_is_refused),
		cmocka_unit_test(a_newer_version_is_refused),
		cmocka_unit_test(forged_checksums_cause_no_crash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
