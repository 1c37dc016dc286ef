/* Graphs whose checksums are right and whose content is wrong. */
#include "graph/verify.h"
#include "support/graphs.h"
#include "support/stacks.h"
#include "support/unit.h"

static struct buffer random_graph(uint64_t seed)
{
	struct plain_sample samples[40];

	stacks_random(&seed, samples, COUNT_OF(samples));
	return stacks_image(samples, COUNT_OF(samples), "Ab");
}

/* The name of the step that fails, or "". */
static const char *first_fault(struct buffer *image)
{
	const struct verify_step *step = verify_steps;
	struct diag diag = { 0 };
	struct graph g;

	graphs_forge_checksums(image->at, image->len);
	if (graph_load(&g, "g", buffer_span(image), &diag) < 0)
		return "open";
	while (step->name && step->run(&g, &diag) > 0)
		step++;
	graph_close(&g);
	return step->name ? step->name : "";
}

static void flip(const struct packed *array, size_t bit)
{
	((unsigned char *)array->bits)[bit / 8] ^= 1U << bit % 8;
}

TEST(written_graphs_pass)
{
	for (uint64_t seed = 1; seed <= 200; seed++) {
		struct buffer image = random_graph(seed);

		assert_string_equal(first_fault(&image), "");
		buffer_free(&image);
	}
}

/* These arrays follow from the others, so no change to one of them gives another graph. */
TEST(every_flipped_bit_of_the_structure_is_found)
{
	struct buffer image = random_graph(1);
	struct diag diag = { 0 };
	struct graph g;
	const struct packed *arrays[] = { &g.node_frames, &g.node_ascents, &g.node_descendants,
					  &g.stack_bits,  &g.stack_ranks,  &g.index_starts,
					  &g.index_nodes };

	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	assert_true(g.node_count > 64);
	for (size_t i = 0; i < COUNT_OF(arrays); i++) {
		for (size_t bit = 0; bit < (size_t)arrays[i]->count * arrays[i]->width; bit++) {
			flip(arrays[i], bit);
			assert_string_not_equal(first_fault(&image), "");
			flip(arrays[i], bit);
		}
	}
	graph_close(&g);
	buffer_free(&image);
}

TEST(a_fault_is_laid_to_its_part)
{
	struct buffer image = random_graph(1);
	struct diag diag = { 0 };
	struct graph g;

	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	const struct {
		const struct packed *array;
		const char *step;
	} cases[] = {
		{ &g.string_starts, "strings" },   { &g.function_fields[0], "functions" },
		{ &g.frame_fields[0], "frames" },  { &g.node_ascents, "tree" },
		{ &g.stack_ranks, "stacks" },	   { &g.index_nodes, "index" },
		{ &g.columns[0].sums, "columns" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *first = (char *)cases[i].array->bits, old = *first;

		*first = (char)(old | cases[i].array->mask);
		assert_string_equal(first_fault(&image), cases[i].step);
		*first = old;
	}
	graph_close(&g);
	buffer_free(&image);
}

TEST(any_damage_is_survived)
{
	struct buffer image = random_graph(2);
	uint64_t seed = 1;
	size_t found = 0;

	for (size_t at = 24; at + 8 < image.len; at++) {
		char old = image.at[at];

		image.at[at] = (char)(old ^ (1 + random_below(&seed, 255)));
		found += *first_fault(&image) != '\0';
		image.at[at] = old;
	}
	assert_true(found > image.len / 2);
	buffer_free(&image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(written_graphs_pass),
		cmocka_unit_test(every_flipped_bit_of_the_structure_is_found),
		cmocka_unit_test(a_fault_is_laid_to_its_part),
		cmocka_unit_test(any_damage_is_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
