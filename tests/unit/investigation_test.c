/* Branches, endings and filtered totals against a scan of the samples. */
#include "graph/branches.h"
#include "graph/endings.h"
#include "graph/sieve.h"
#include "support/stacks.h"
#include "support/unit.h"

enum { MAX_SAMPLES = 60, GRAPHS = 100, ANY_LINE = 0 };

struct world {
	struct plain_sample samples[MAX_SAMPLES];
	size_t count;
	struct buffer image;
	struct graph g;
};

/* Every name is one letter. */
struct step {
	char name;
	uint32_t line;
};

static void for_each_world(void (*check)(const struct world *w, uint64_t *seed))
{
	for (uint64_t i = 0; i < GRAPHS; i++) {
		uint64_t seed = i << 32;
		struct world w = { .count = 1 + random_below(&seed, MAX_SAMPLES) };
		struct diag diag = { 0 };

		stacks_random(&seed, w.samples, w.count);
		for (size_t s = 0; s < w.count; s++)
			w.samples[s].value = llabs(w.samples[s].value);
		w.image = stacks_image(w.samples, w.count, "A");
		assert_ok(graph_load(&w.g, "g", buffer_span(&w.image), &diag));
		check(&w, &seed);
		graph_close(&w.g);
		buffer_free(&w.image);
	}
}

static bool fits_at(const struct plain_sample *s, size_t at, const struct step *path, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (at + i >= s->depth || s->frames[at + i].function->name[0] != path[i].name ||
		    (path[i].line != ANY_LINE && s->frames[at + i].line != path[i].line))
			return false;
	return true;
}

/* The first `anchor` steps, if any, must be at their first place in the sample. */
static struct branch scan(const struct world *w, const struct step *path, size_t len, size_t anchor)
{
	struct step anchor_steps[] = { { path[0].name, ANY_LINE } };
	struct branch sum = { 0 };

	for (const struct plain_sample *s = w->samples; s < w->samples + w->count; s++) {
		bool found = false, passed = false;

		for (size_t at = 0; at < s->depth && !passed; at++) {
			found |= fits_at(s, at, path, len);
			if (fits_at(s, at, path, len) && at + len == s->depth)
				sum.self += s->value;
			passed = anchor > 0 && fits_at(s, at, anchor_steps, anchor);
		}
		sum.total += found ? s->value : 0;
	}
	return sum;
}

/* Spells out the last of a line of branches that starts with the trunk, f. */
static void spell(const struct graph *g, const struct branch *line, uint32_t depth, bool upwards,
		  struct step *path)
{
	path[upwards ? depth : 0] = (struct step){ 'f', ANY_LINE };
	for (uint32_t i = 1; i <= depth; i++) {
		size_t at = upwards ? depth - i : i;

		path[at] = (struct step){ graph_string(g, line[i].name).ptr[0], ANY_LINE };
		path[upwards ? at : at - 1].line = line[i].line;
	}
}

/* Every call that could make a branch longer, and has weight, must be listed. */
static size_t count_calls(const struct world *w, const struct step *path, size_t len,
			  enum branch_walk walk)
{
	size_t count = 0;

	for (const char *name = "fgh"; *name; name++) {
		for (uint32_t line = 9; line <= 31; line++) {
			struct step longer[STACKS_MAX_DEPTH + 2];
			bool upwards = walk == BRANCH_CALLERS;

			memcpy(longer + upwards, path, len * sizeof *path);
			longer[upwards ? 0 : len] = (struct step){ *name, ANY_LINE };
			longer[upwards ? 0 : len - 1].line = line;
			count += scan(w, longer, len + 1, walk == BRANCH_TREE).total != 0;
		}
	}
	return count;
}

static void check_branches(const struct world *w, uint64_t *seed)
{
	struct branch_options options = { .walk = random_below(seed, 3), .max_depth = 3 };
	struct branch line[STACKS_MAX_DEPTH];
	struct path_nodes trunk = { 0 };
	struct branches found = { 0 };
	struct diag diag = { 0 };
	size_t expected = 1;

	if (graph_find_string(&w->g, SPAN("f")) == NO_ID)
		return;
	assert_ok(query_known_nodes(&w->g, SPAN("f"), true, &trunk, &diag));
	assert_ok(branches_grow(&w->g, &trunk, &options, &found, &diag));
	for (size_t i = 0; i < found.list.len; i++) {
		struct branch b = found.list.at[i], want;
		struct step path[STACKS_MAX_DEPTH];

		if (i > 0 && b.depth <= found.list.at[i - 1].depth)
			assert_true(b.total <= line[b.depth].total);
		line[b.depth] = b;
		spell(&w->g, line, b.depth, options.walk == BRANCH_CALLERS, path);
		want = scan(w, path, b.depth + 1, options.walk == BRANCH_TREE);
		assert_int_equal(b.total, want.total);
		assert_int_equal(b.self, want.self);
		if (b.depth < options.max_depth)
			expected += count_calls(w, path, b.depth + 1, options.walk);
	}
	assert_int_equal(found.list.len, expected);
	vec_free(&trunk.last);
	vec_free(&found.list);
}

TEST(branches_equal_a_scan)
{
	for_each_world(check_branches);
}

static bool ends_as(const struct graph *g, const struct plain_sample *s, uint32_t node,
		    uint32_t depth)
{
	for (size_t i = 0; depth == 0 || i < depth; i++, node = graph_node_parent(g, node)) {
		struct plain_frame plain;
		struct frame frame;

		if (node == 0 || i == s->depth)
			return node == 0 && i == s->depth;
		frame = graph_frame(g, graph_node_frame(g, node));
		plain = s->frames[s->depth - 1 - i];
		if (graph_string(g, graph_function_name(g, frame.function)).ptr[0] !=
			    plain.function->name[0] ||
		    (i > 0 && frame.line != plain.line))
			return false;
	}
	return true;
}

static void check_endings(const struct world *w, uint64_t *seed)
{
	uint32_t depth = random_below(seed, 5);
	struct endings e = { 0 };
	struct diag diag = { 0 };
	int64_t all = 0;

	assert_ok(endings_find(&w->g, 0, depth, NULL, &e, &diag));
	for (size_t i = 0; i < e.list.len; i++) {
		int64_t weight = 0;

		for (const struct plain_sample *s = w->samples; s < w->samples + w->count; s++)
			weight += ends_as(&w->g, s, e.list.at[i].node, depth) ? s->value : 0;
		assert_int_equal(e.list.at[i].weight, weight);
		assert_true(i == 0 || weight <= e.list.at[i - 1].weight);
	}
	for (size_t i = 0; i < w->count; i++)
		all += w->samples[i].depth > 0 ? w->samples[i].value : 0;
	assert_int_equal(e.magnitude, all);
	vec_free(&e.list);
}

TEST(endings_equal_a_scan)
{
	for_each_world(check_endings);
}

static bool matches(const char *text, struct plain_frame frame)
{
	return text &&
	       (strcmp(text, frame.function->name) == 0 || strcmp(text, frame.function->file) == 0);
}

static void sift(const struct plain_sample *s, const char *const *texts, struct group_total *want)
{
	bool focused = !texts[SIEVE_FOCUS], ignored = false, seen[3] = { false };
	int last = -1;

	for (size_t i = 0; i < s->depth; i++) {
		focused |= matches(texts[SIEVE_FOCUS], s->frames[i]);
		ignored |= matches(texts[SIEVE_IGNORE], s->frames[i]);
		if (matches(texts[SIEVE_HIDE], s->frames[i]))
			continue;
		last = s->frames[i].function->name[0] - 'f';
		seen[last] = true;
	}
	if (!focused || ignored || last < 0)
		return;
	want[last].self += s->value;
	for (size_t i = 0; i < COUNT_OF(seen); i++)
		want[i].total += seen[i] ? s->value : 0;
}

static void check_sieve(const struct world *w, uint64_t *seed)
{
	static const char *const choices[] = { NULL, NULL, "f", "g", "h", "b.c" };
	struct group_total got[3] = { 0 }, want[3] = { 0 };
	uint32_t groups[MAX_SAMPLES * STACKS_MAX_DEPTH];
	const char *texts[SIEVE_KINDS];
	struct sieve sieve = { 0 };
	struct diag diag = { 0 };

	for (int kind = 0; kind < SIEVE_KINDS; kind++)
		if ((texts[kind] = choices[random_below(seed, COUNT_OF(choices))]))
			sieve.patterns[kind] =
				pattern_compile(span_of(texts[kind]), PATTERN_WHOLE, &diag);
	for (uint32_t i = 0; i < w->g.frame_count; i++) {
		uint32_t name = graph_function_name(&w->g, graph_frame_function(&w->g, i));

		groups[i] = (uint32_t)(graph_string(&w->g, name).ptr[0] - 'f');
	}
	assert_ok(sieve_totals(&sieve, &w->g, 0, groups, got, &diag));
	for (size_t i = 0; i < w->count; i++)
		sift(&w->samples[i], texts, want);
	for (size_t i = 0; i < COUNT_OF(got); i++) {
		assert_int_equal(got[i].self, want[i].self);
		assert_int_equal(got[i].total, want[i].total);
	}
	for (int kind = 0; kind < SIEVE_KINDS; kind++)
		pattern_free(sieve.patterns[kind]);
}

TEST(filtered_totals_equal_a_scan)
{
	for_each_world(check_sieve);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(branches_equal_a_scan),
		cmocka_unit_test(endings_equal_a_scan),
		cmocka_unit_test(filtered_totals_equal_a_scan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
