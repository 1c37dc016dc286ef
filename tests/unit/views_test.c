/* Contexts, targets, lines, diffs and outlines against a scan of the samples. */
#include "graph/contexts.h"
#include "graph/diff.h"
#include "graph/lines.h"
#include "graph/outline.h"
#include "graph/targets.h"
#include "support/stacks.h"
#include "support/unit.h"

enum { SAMPLES = 60, DEPTH = 7, NAMES = 4, LINES = 2, ROUNDS = 60, ANY = -1 };

struct step {
	int name, line; /* a name is a letter */
	uint32_t flags;
};

struct stack {
	struct step steps[DEPTH];
	size_t depth;
	int64_t count;
};

struct world {
	struct stack stacks[SAMPLES];
	struct buffer image;
	struct graph graph;
	struct places places;
};

static uint32_t add_frame(struct profile *p, struct step step)
{
	struct frame frame = { .line = (uint32_t)step.line, .flags = step.flags };
	struct function function = { 0 };
	struct diag diag = { 0 };
	char name = (char)step.name;
	uint32_t id;

	assert_ok(profile_add_string(p, (struct span){ &name, 1 }, &function.name, &diag));
	assert_ok(profile_add_function(p, function, &frame.function, &diag));
	assert_ok(profile_add_frame(p, frame, &id, &diag));
	return id;
}

static void world_build(struct world *w)
{
	struct recording_column column = { .is_default = true };
	struct recording recording = { .name = "in", .columns = &column, .column_count = 1 };
	struct diag diag = { 0 };
	struct graph_builder b;

	assert_ok(graph_builder_init(&b, &diag));
	assert_ok(profile_add_count_column(&b.profile, &column.column, &diag));
	for (const struct stack *s = w->stacks; s < w->stacks + SAMPLES; s++) {
		uint32_t frames[DEPTH];
		struct sample_value value = { column.column, s->count };
		struct sample sample = {
			.frames = frames, .depth = s->depth, .values = &value, .value_count = 1
		};

		for (size_t i = 0; i < s->depth; i++)
			frames[i] = add_frame(&b.profile, s->steps[i]);
		assert_ok(b.sink.add_sample(&b.sink, &sample, &diag));
	}
	assert_ok(b.sink.end_input(&b.sink, &recording, &diag));
	assert_ok(graph_builder_finish(&b, &w->image, &diag));
	graph_builder_free(&b);
	assert_ok(graph_load(&w->graph, "g", buffer_span(&w->image), &diag));
	assert_ok(places_init(&w->places, &w->graph, &diag));
}

/* So few names make much recursion. */
static void world_random(struct world *w, uint64_t seed, int first_name, uint32_t flags)
{
	*w = (struct world){ 0 };
	seed <<= 32;
	for (struct stack *s = w->stacks; s < w->stacks + SAMPLES; s++) {
		s->depth = 1 + random_below(&seed, DEPTH);
		s->count = 1 + random_below(&seed, 50);
		for (size_t i = 0; i < s->depth; i++) {
			s->steps[i].name = first_name + (int)random_below(&seed, NAMES);
			s->steps[i].line = 1 + (int)random_below(&seed, LINES);
			s->steps[i].flags = flags & random_below(&seed, FRAME_FLAGS + 1);
		}
	}
	world_build(w);
}

static void world_free(struct world *w)
{
	places_free(&w->places);
	graph_close(&w->graph);
	buffer_free(&w->image);
}

static bool fits_at(const struct stack *s, size_t at, const struct step *path, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (at + i >= s->depth || s->steps[at + i].name != path[i].name ||
		    (path[i].line != ANY && s->steps[at + i].line != path[i].line) ||
		    (path[i].flags != 0 && s->steps[at + i].flags != path[i].flags))
			return false;
	return true;
}

static bool contains(const struct stack *s, const struct step *path, size_t len)
{
	bool found = false;

	for (size_t at = 0; at < s->depth; at++)
		found |= fits_at(s, at, path, len);
	return found;
}

static int64_t scan_total(const struct world *w, const struct step *path, size_t len)
{
	int64_t sum = 0;

	for (const struct stack *s = w->stacks; s < w->stacks + SAMPLES; s++)
		sum += contains(s, path, len) ? s->count : 0;
	return sum;
}

static int64_t scan_self(const struct world *w, const struct step *path, size_t len)
{
	int64_t sum = 0;

	for (const struct stack *s = w->stacks; s < w->stacks + SAMPLES; s++)
		sum += s->depth >= len && fits_at(s, s->depth - len, path, len) ? s->count : 0;
	return sum;
}

static int letter_of(const struct world *w, uint32_t name)
{
	return graph_string(&w->graph, name).ptr[0];
}

/* The len frames that end at the node, the last on any line. */
static void path_to(const struct world *w, uint32_t node, size_t len, struct step *path)
{
	for (size_t i = len; i-- > 0; node = graph_node_parent(&w->graph, node)) {
		struct place place = w->places.all.at[places_of_node(&w->places, node)];

		path[i] = (struct step){ letter_of(w, place.name),
					 i + 1 == len ? ANY : (int)place.line, 0 };
	}
}

static void check_context(const struct world *w, const struct sensitive_call *call,
			  const struct call_context *context)
{
	struct step path[DEPTH] = { 0 };

	path_to(w, context->node, call->callers + 1, path);
	assert_int_equal(context->function, scan_total(w, path, call->callers + 1));
	path_to(w, call->node, 2, path + call->callers);
	assert_int_equal(context->call, scan_total(w, path, call->callers + 2));
}

TEST(contexts_equal_a_scan)
{
	size_t seen = 0;

	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		sensitive_calls calls = { 0 };
		struct diag diag = { 0 };
		struct world w;

		world_random(&w, seed, 'a', FRAME_FLAGS);
		assert_ok(contexts_rank(&w.places, 0, 3, &calls, &diag));
		for (size_t i = 0; i < calls.len; i++, seen++) {
			const struct sensitive_call *c = &calls.at[i];

			check_context(&w, c, &c->hot);
			check_context(&w, c, &c->cold);
			assert_true(c->hot.call * c->cold.function >
				    c->cold.call * c->hot.function);
		}
		vec_free(&calls);
		world_free(&w);
	}
	assert_true(seen > ROUNDS);
}

/* Six callers of f, which picks one of ten callees without regard to them. */
TEST(chance_seldom_makes_a_call_depend_on_its_context)
{
	size_t alarms = 0;

	for (uint64_t round = 0, seed = 0; round < ROUNDS; round++) {
		sensitive_calls calls = { 0 };
		struct diag diag = { 0 };
		struct world w = { 0 };

		for (int i = 0; i < SAMPLES; i++)
			w.stacks[i] = (struct stack){
				{ { 'A' + i / 10, 1, 0 }, { 'f', 1, 0 }, { 'k' + i % 10, 1, 0 } },
				3,
				0
			};
		for (uint64_t i = 0; i < 20 + round * round; i++)
			w.stacks[random_below(&seed, SAMPLES)].count++;
		world_build(&w);
		assert_ok(contexts_rank(&w.places, 0, 1, &calls, &diag));
		alarms += calls.len;
		vec_free(&calls);
		world_free(&w);
	}
	assert_true(alarms <= ROUNDS * 10 / 20);
}

TEST(targets_equal_a_scan_of_the_marked_calls)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		call_targets list = { 0 };
		struct diag diag = { 0 };
		size_t overall = 0;
		struct world w;

		world_random(&w, seed, 'a', FRAME_INDIRECT | FRAME_GAP);
		assert_ok(targets_list(&w.places, 0, 1, &list, &diag));
		for (size_t i = 0; i < list.len; i++) {
			size_t len = list.at[i].context ? 3 : 2;
			struct step path[3];

			path_to(&w, list.at[i].node, len, path);
			path[len - 1].flags = FRAME_INDIRECT;
			assert_int_equal(list.at[i].weight, scan_total(&w, path, len));
			assert_true(list.at[i].recorded);
			overall += len == 2;
		}
		for (int i = 0; i < NAMES * NAMES * LINES; i++) {
			struct step path[] = { { 'a' + i % NAMES, 1 + i / NAMES / NAMES, 0 },
					       { 'a' + i / NAMES % NAMES, ANY, FRAME_INDIRECT } };

			overall -= scan_total(&w, path, 2) > 0;
		}
		assert_int_equal(overall, 0);
		vec_free(&list);
		world_free(&w);
	}
}

TEST(gaps_and_inlined_calls_are_no_evidence_of_a_pointer)
{
	static const uint32_t flags[] = { FRAME_GAP, FRAME_INLINED, 0 };

	for (size_t kind = 0; kind < COUNT_OF(flags); kind++) {
		call_targets list = { 0 };
		struct diag diag = { 0 };
		struct world w = { 0 };

		for (int i = 0; i < SAMPLES; i++)
			w.stacks[i] = (struct stack){
				{ { 'f', 1, 0 }, { 'g' + i % 2, 1, i % 2 ? flags[kind] : 0 } }, 2, 1
			};
		world_build(&w);
		assert_ok(targets_list(&w.places, 0, 1, &list, &diag));
		assert_int_equal(list.len, flags[kind] == 0 ? 2 : 0);
		vec_free(&list);
		world_free(&w);
	}
}

TEST(a_direct_call_needs_most_of_a_site_and_enough_samples)
{
	static const struct {
		int caller, target, count;
		enum target_verdict verdict;
	} cases[] = {
		{ 'a', 'x', 60, TARGET_DIRECT_IN_CONTEXT },
		{ 'b', 'y', 40, TARGET_STAYS },
		{ 'b', 'x', 10, TARGET_STAYS },
		{ 'c', 'y', 3, TARGET_STAYS },
	};
	call_targets list = { 0 };
	struct diag diag = { 0 };
	struct world w = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		w.stacks[i] = (struct stack){
			{ { cases[i].caller, 1, 0 }, { 'f', 1, 0 }, { cases[i].target, 1, 0 } },
			3,
			cases[i].count
		};
	world_build(&w);
	assert_ok(targets_list(&w.places, 0, 1, &list, &diag));
	assert_int_equal(list.len, 2 + COUNT_OF(cases));
	assert_int_equal(list.at[0].verdict, TARGET_STAYS);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_int_equal(list.at[2 + i].verdict, cases[i].verdict);
	vec_free(&list);
	world_free(&w);
}

TEST(lines_in_a_context_equal_a_scan)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		struct step path[] = { { 'a', 1, 0 }, { 'a', ANY, 0 } };
		struct path_nodes nodes = { 0 };
		line_weights lines = { 0 };
		struct diag diag = { 0 };
		size_t at = 0;
		struct world w;

		world_random(&w, seed, 'a', FRAME_FLAGS);
		assert_ok(query_known_nodes(&w.graph, SPAN("a:1 -> a"), true, &nodes, &diag));
		assert_ok(lines_weigh(&w.graph, 0, &nodes.last, &lines, &diag));
		for (path[1].line = 1; path[1].line <= LINES; path[1].line++) {
			if (scan_total(&w, path, 2) == 0)
				continue;
			assert_true(at < lines.len);
			assert_int_equal(lines.at[at].self, scan_self(&w, path, 2));
			assert_int_equal(lines.at[at++].total, scan_total(&w, path, 2));
		}
		assert_int_equal(at, lines.len);
		vec_free(&nodes.last);
		vec_free(&lines);
		world_free(&w);
	}
}

static void check_diff_row(const struct world w[2], const struct diff_row *row, size_t len)
{
	int has = row->node[0] == 0;
	struct step path[DEPTH];

	path_to(&w[has], row->node[has], len, path);
	for (size_t i = 0; i < len; i++)
		path[i].line = ANY;
	for (int side = 0; side < 2; side++) {
		assert_int_equal(row->self[side], scan_self(&w[side], path, len));
		assert_int_equal(row->total[side], scan_total(&w[side], path, len));
	}
}

TEST(diffs_equal_a_scan)
{
	for (uint32_t seed = 0; seed < ROUNDS; seed++) {
		struct world w[2];
		struct diff_side sides[2] = { { &w[0].places, 0 }, { &w[1].places, 0 } };
		struct diag diag = { 0 };
		diff_rows rows = { 0 };

		world_random(&w[0], seed, 'a', FRAME_FLAGS);
		world_random(&w[1], seed + ROUNDS, 'b', 0);
		assert_ok(diff_weigh(sides, seed % 4, &rows, &diag));
		assert_true(seed % 4 == 0 ? rows.len == NAMES + 1 : rows.len > NAMES);
		for (size_t i = 0; i < rows.len; i++)
			check_diff_row(w, &rows.at[i], seed % 4 + 1);
		vec_free(&rows);
		world_free(&w[0]);
		world_free(&w[1]);
	}
}

static void check_outline(const struct world *w, const struct outline *o)
{
	assert_true(o->functions.len > 0);
	for (size_t i = 0; i < o->functions.len; i++) {
		struct step f = { letter_of(w, o->functions.at[i].name), ANY, 0 };

		assert_int_equal(o->functions.at[i].self, scan_self(w, &f, 1));
	}
	for (size_t i = 0; i < o->edges.len; i++) {
		const struct outline_edge *e = &o->edges.at[i];
		struct step path[] = {
			{ letter_of(w, o->functions.at[e->caller].name), (int)e->caller_line, 0 },
			{ letter_of(w, o->functions.at[e->callee].name), (int)e->callee_line, 0 },
		};

		if (e->skips)
			continue;
		assert_int_equal(e->weight, scan_total(w, path, 2));
		assert_true(o->functions.at[e->callee].total ==
			    scan_total(w, &(struct step){ path[1].name, ANY, 0 }, 1));
		path[0].line = path[1].line = ANY;
		assert_int_equal(e->arrow_weight, scan_total(w, path, 2));
	}
}

TEST(outlines_equal_a_scan)
{
	for (uint64_t seed = 0; seed < ROUNDS; seed++) {
		struct path_nodes focus = { 0 };
		struct outline outline = { 0 };
		struct diag diag = { 0 };
		struct world w;

		world_random(&w, seed, 'a', FRAME_FLAGS);
		assert_ok(query_known_nodes(&w.graph, SPAN("b:2"), true, &focus, &diag));
		assert_ok(outline_build(&w.places, 0, seed % 2 ? &focus.last : NULL, seed % 5,
					&outline, &diag));
		for (struct stack *s = w.stacks; seed % 2 && s < w.stacks + SAMPLES; s++)
			s->count *= contains(s, &(struct step){ 'b', 2, 0 }, 1);
		check_outline(&w, &outline);
		outline_free(&outline);
		vec_free(&focus.last);
		world_free(&w);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(contexts_equal_a_scan),
		cmocka_unit_test(chance_seldom_makes_a_call_depend_on_its_context),
		cmocka_unit_test(targets_equal_a_scan_of_the_marked_calls),
		cmocka_unit_test(gaps_and_inlined_calls_are_no_evidence_of_a_pointer),
		cmocka_unit_test(a_direct_call_needs_most_of_a_site_and_enough_samples),
		cmocka_unit_test(lines_in_a_context_equal_a_scan),
		cmocka_unit_test(diffs_equal_a_scan),
		cmocka_unit_test(outlines_equal_a_scan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
