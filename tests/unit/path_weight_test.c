/* Path weights against a scan of the samples. */
#include "support/stacks.h"
#include "support/unit.h"

enum { MAX_SAMPLES = 120, MAX_STEPS = 5 };

struct step {
	struct plain_frame like;
	enum { ANY_LINE, LINE, OFFSET } kind;
	bool with_file;
};

static int offset_of(struct plain_frame frame)
{
	return (int)frame.line - (int)frame.function->first_line;
}

static bool fits(struct step step, struct plain_frame frame)
{
	return strcmp(step.like.function->name, frame.function->name) == 0 &&
	       (!step.with_file || strcmp(step.like.function->file, frame.function->file) == 0) &&
	       (step.kind != LINE || step.like.line == frame.line) &&
	       (step.kind != OFFSET || offset_of(step.like) == offset_of(frame));
}

static bool contains(const struct plain_sample *sample, const struct step *steps, size_t count)
{
	for (size_t start = 0; start + count <= sample->depth; start++) {
		size_t i = 0;

		while (i < count && fits(steps[i], sample->frames[start + i]))
			i++;
		if (i == count)
			return true;
	}
	return false;
}

/* Follows a real stack, but now and then goes on in another. */
static size_t random_path(uint64_t *seed, const struct plain_sample *samples, uint32_t count,
			  struct step *steps, struct buffer *text)
{
	const char *separator = random_below(seed, 2) ? ";" : " -> ";
	uint32_t kinds = random_below(seed, 5), want = 1 + random_below(seed, MAX_STEPS), len = 0;
	const struct plain_sample *from = &samples[random_below(seed, count)];

	text->len = 0;
	for (size_t at = random_below(seed, 5); len < want && at < from->depth; at++, len++) {
		struct step step = { from->frames[at], kinds < 3 ? kinds : random_below(seed, 3),
				     random_below(seed, 4) == 0 };

		buffer_printf(text, "%s%s", len > 0 ? separator : "", step.like.function->name);
		if (step.with_file)
			buffer_printf(text, "@%s", step.like.function->file);
		if (step.kind == LINE)
			buffer_printf(text, ":%" PRIu32, step.like.line);
		if (step.kind == OFFSET)
			buffer_printf(text, ":%+d", offset_of(step.like));
		steps[len] = step;
		if (random_below(seed, 4) == 0)
			from = &samples[random_below(seed, count)];
	}
	return len;
}

static void check_graph(uint64_t seed, size_t cache_limit, size_t verdicts[2])
{
	struct plain_sample samples[MAX_SAMPLES];
	uint32_t count = 1 + random_below(&seed, MAX_SAMPLES);
	struct buffer image, text = { 0 };
	struct diag diag = { 0 };
	struct graph g;
	struct query q;

	stacks_random(&seed, samples, count);
	image = stacks_image(samples, count, "A");
	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	query_init(&q, &g, 0, false);
	q.matcher.cache_limit = cache_limit;
	for (int round = 0; round < 200; round++) {
		struct step steps[MAX_STEPS];
		size_t len = random_path(&seed, samples, count, steps, &text);
		struct path_weight found;
		bool sampled = false;
		int64_t weight = 0;

		if (len == 0)
			continue;
		for (size_t i = 0; i < count; i++) {
			int64_t value = contains(&samples[i], steps, len) ? samples[i].value : 0;

			weight += value;
			sampled |= value != 0;
		}
		assert_ok(query_path(&q, buffer_span(&text), &found, &diag));
		/* Opposite values of one stack cancel, so a weight of 0 may be either verdict. */
		if (found.weight != weight || (found.sampled ? !sampled : weight != 0))
			fail_msg("%s: %" PRId64 ", not %" PRId64, buffer_text(&text), found.weight,
				 weight);
		verdicts[found.sampled]++;
	}
	query_free(&q);
	graph_close(&g);
	buffer_free(&image);
	buffer_free(&text);
}

static void check_graphs(uint64_t count, size_t cache_limit)
{
	size_t verdicts[2] = { 0 };

	for (uint64_t i = 0; i < count; i++)
		check_graph(i << 32, cache_limit, verdicts);
	assert_true(verdicts[false] > count && verdicts[true] > count);
}

TEST(weights_equal_a_scan)
{
	check_graphs(200, 0);
}

TEST(weights_equal_a_scan_while_the_cache_is_dropped)
{
	check_graphs(30, 1);
	check_graphs(30, 80 << 10);
}

TEST(values_that_cancel_across_stacks_leave_a_path_hot)
{
	static const struct plain_function f = { .name = "f" };
	const struct plain_sample samples[] = { { { { &f, 1, 0 } }, 1, 5 },
						{ { { &f, 2, 0 } }, 1, -5 } };
	struct buffer image = stacks_image(samples, COUNT_OF(samples), "A");
	struct path_weight found;
	struct diag diag = { 0 };
	struct graph g;
	struct query q;

	assert_ok(graph_load(&g, "g", buffer_span(&image), &diag));
	query_init(&q, &g, 0, false);
	assert_ok(query_path(&q, SPAN("f"), &found, &diag));
	assert_true(found.sampled && found.weight == 0);
	assert_int_equal(g.columns[0].magnitude, 10);
	query_free(&q);
	graph_close(&g);
	buffer_free(&image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(weights_equal_a_scan),
		cmocka_unit_test(weights_equal_a_scan_while_the_cache_is_dropped),
		cmocka_unit_test(values_that_cancel_across_stacks_leave_a_path_hot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
