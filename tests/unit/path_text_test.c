/* How the text of a path is split, and which functions its names mean. */
#include "support/stacks.h"
#include "support/unit.h"

TEST(paths_split_outside_brackets_and_quotes)
{
	static const char *const cases[][2] = {
		{ " f:1 ->  g ", "f:1|g|" },
		{ "a;b; c", "a|b|c|" },
		{ "a;b -> c", "a;b|c|" },
		{ "a->b", "a->b|" },
		{ "T[struct { a int; b int }].f;g", "T[struct { a int; b int }].f|g|" },
		{ "f<fn(u8) -> u8> -> g", "f<fn(u8) -> u8>|g|" },
		{ "S::operator< -> S::operator>", "S::operator<|S::operator>|" },
		{ "operator<<(A);operator>>(A)", "operator<<(A)|operator>>(A)|" },
		{ "P<T>::operator-> -> operator<=> -> g", "P<T>::operator->|operator<=>|g|" },
		{ "operator();operator[];g", "operator()|operator[]|g|" },
		{ "Set#<<;Set#>", "Set#<<|Set#>|" },
		{ "f(a<b);g(c>d)", "f(a<b)|g(c>d)|" },
		{ "f[chan<- int];g[<-chan int]", "f[chan<- int]|g[<-chan int]|" },
		{ "open(;g", "open(|g|" },
		{ "\"a;b\":15;c", "\"a;b\":15|c|" },
		{ "c -> \"a -> \\\"(\" -> d)", "c|\"a -> \\\"(\"|d)|" },
		{ "a\"b;c", "a\"b|c|" },
	};
	struct path_parts parts = { 0 };
	struct buffer joined = { 0 };
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_ok(path_split(&parts, span_of(cases[i][0]), &diag));
		joined.len = 0;
		for (size_t j = 0; j < parts.frames.len; j++)
			buffer_printf(&joined, "%.*s|", SPAN_SHOWN(parts.frames.at[j]));
		assert_span(buffer_span(&joined), cases[i][1]);
	}
	assert_fault(path_split(&parts, SPAN(""), &diag), "empty");
	assert_fault(path_split(&parts, SPAN("a;;b"), &diag), "empty");
	assert_fault(path_split(&parts, SPAN("a -> -> b"), &diag), "empty");
	assert_fault(path_split(&parts, SPAN("a;\"b"), &diag), "not closed");
	path_parts_free(&parts);
	buffer_free(&joined);
}

/* Each is sampled once, at line 15, with a bit of its own as the value. */
static const struct plain_function functions[] = {
	{ "init", "src/a.c", 10, NULL },
	{ "init", "src/data.c", 12, NULL },
	{ "x/pkg.Run", "r.go", 10, NULL },
	{ "y/other.Run", "o.go", 10, NULL },
	{ "ns::parse", "p.cc", 15, "_Z5parse" },
	{ "job", "j.c", 0, NULL },
	{ "job:15", "j.c", 20, NULL },
	{ "a;b", "q.c", 10, NULL },
	{ "read@plt", "v@1/m.c", 10, NULL },
	{ "pkg.init", "r.go", 10, NULL },
	{ "t\tab\\", "q.c", 10, NULL },
	{ "G[p.Inner].Put", "r.go", 10, NULL },
	{ ";", "q.c", 10, NULL },
	{ "\"open", "q.c", 10, NULL },
};

static struct buffer load(struct graph *g)
{
	struct plain_sample samples[COUNT_OF(functions)];
	struct diag diag = { 0 };
	struct buffer image;

	for (size_t i = 0; i < COUNT_OF(functions); i++)
		samples[i] = (struct plain_sample){ { { &functions[i], 15, 0 } }, 1, 1 << i };
	image = stacks_image(samples, COUNT_OF(samples), "A");
	assert_ok(graph_load(g, "g", buffer_span(&image), &diag));
	return image;
}

TEST(names_select_their_functions)
{
	static const struct {
		const char *path;
		int64_t weight;
	} cases[] = {
		{ "init", 3 },
		{ "init@a.c", 1 },
		{ "init@src/data.c:15", 2 },
		{ "init@ta.c", 0 },
		{ "init:+3", 2 },
		{ "init:14", 0 },
		{ "pkg.Run", 4 },
		{ "Run@o.go", 8 },
		{ "kg.Run", 0 },
		{ "parse:+0", 16 },
		{ "_Z5parse:15", 16 },
		{ "job:15", 64 },
		{ "\"job\":15", 32 },
		{ "job:15:-5", 64 },
		{ "a;b", 128 },
		{ "\"a;b\"@q.c:15", 128 },
		{ "read@plt", 256 },
		{ "read@plt@v@1/m.c", 256 },
		{ "t\\tab\\\\", 1024 },
		{ "Put", 2048 },
		{ "Inner].Put", 0 },
	};
	struct graph g;
	struct buffer image = load(&g);

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (stacks_weigh(&g, cases[i].path) != cases[i].weight)
			unit_fail(cases[i].path, __FILE__, __LINE__);
	/* Past the first two, which share theirs, each name stands alone as top prints it. */
	for (size_t i = 2; i < COUNT_OF(functions); i++)
		assert_int_equal(stacks_weigh(&g, functions[i].name), 1 << i);
	graph_close(&g);
	buffer_free(&image);
}

TEST(doubtful_names_are_errors_or_misses)
{
	struct path_weight found;
	struct diag diag = { 0 };
	struct graph g;
	struct buffer image = load(&g);
	struct query q;

	query_init(&q, &g, 0, false);
	assert_fault(query_path(&q, SPAN("Run"), &found, &diag), "x/pkg.Run\n  y/other.Run");
	assert_fault(query_path(&q, SPAN("job:+1"), &found, &diag), "first line");
	assert_fault(query_path(&q, SPAN("\"job\"x"), &found, &diag), "follow the quotes");
	assert_ok(query_path(&q, SPAN("parse"), &found, &diag));
	assert_true(found.sampled);
	query_free(&q);

	query_init(&q, &g, 0, true);
	for (int i = 0; i < 2; i++)
		assert_ok(query_path(&q, SPAN("parse"), &found, &diag));
	assert_false(found.sampled);
	assert_int_equal(q.unknown.count, 1);
	assert_span(q.unknown.first, "parse");
	query_free(&q);
	graph_close(&g);
	buffer_free(&image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_split_outside_brackets_and_quotes),
		cmocka_unit_test(names_select_their_functions),
		cmocka_unit_test(doubtful_names_are_errors_or_misses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
