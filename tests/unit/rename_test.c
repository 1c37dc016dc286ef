/* Maps of names, and renaming by them. */
#include "support/unit.h"
#include "symbol/rename.h"

static int read_map(struct name_map *map, const char *text, struct diag *diag)
{
	struct input in;
	int rc = input_open_memory(&in, "map", span_of(text), diag);

	if (rc == 0)
		rc = name_map_read(map, &in, diag);
	input_close(&in);
	return rc;
}

TEST(frames_take_the_strongest_name)
{
	static const struct {
		const char *frame, *name;
		enum rename_result result;
	} cases[] = {
		{ "main", "main", RENAME_KEPT },
		{ "_ZN3app3runEv.cold", "app::run", RENAME_TIDIED },
		{ "lib`gc_mark+0x10", "GC", RENAME_BUCKET },
		{ "gc_mine", "Mine", RENAME_MAPPED },
		{ "lib`f.isra.0+0x10", "lib`One | Two+0x10", RENAME_MAPPED },
	};
	struct name_map map = { 0 };
	struct renamer renamer = { .options.map = &map };
	struct buffer out = { 0 };
	struct diag diag = { 0 };

	assert_ok(read_map(&map, "/^gc_/ GC\ngc_mine Mine\nf One\nf Two\nf One\n", &diag));
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		out.len = 0;
		assert_int_equal(rename_frame(&renamer, span_of(cases[i].frame), &out, &diag),
				 cases[i].result);
		assert_span(buffer_span(&out), cases[i].name);
	}
	buffer_free(&out);
	renamer_free(&renamer);
	name_map_free(&map);
}

TEST(text_changes_only_in_whole_symbols)
{
	struct name_map map = { 0 };
	struct renamer renamer = { .options.map = &map };
	struct buffer out = { 0 };
	struct diag diag = { 0 };

	assert_ok(read_map(&map, "f F\noperator new\tnew\n", &diag));
	assert_ok(rename_text(&renamer, SPAN("f ff /src/f (f) operator new\r\n"), &out, &diag));
	assert_span(buffer_span(&out), "F ff /src/f (F) new\r\n");
	buffer_free(&out);
	renamer_free(&renamer);
	name_map_free(&map);
}

TEST(a_map_knows_which_entries_were_used)
{
	struct name_map map = { 0 };
	struct diag diag = { 0 };
	struct span name;

	assert_int_equal(
		read_map(&map, "{\"symbols\": [{\"c\": \"f\", \"ruby\": \"A#f\"}]}", &diag),
		NAME_MAP_JSON);
	assert_int_equal(read_map(&map, "g G\nh H\n", &diag), NAME_MAP_COLUMNS);
	assert_int_equal(name_map_entry_count(&map), 3);
	assert_false(name_map_find(&map, SPAN("G"), &name));
	assert_false(name_map_was_used(&map, 0, 3));
	assert_true(name_map_find(&map, SPAN("h"), &name));
	assert_false(name_map_was_used(&map, 0, 1));
	assert_true(name_map_was_used(&map, 1, 3));
	name_map_free(&map);
}

TEST(a_damaged_map_is_refused_by_line)
{
	struct name_map map = { 0 };
	struct diag diag = { 0 };

	assert_fault(read_map(&map, "f F\nlonely\n", &diag), "map:2:");
	assert_fault(read_map(&map, "/(/ GC\n", &diag), "map:1: bad pattern");
	name_map_free(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_take_the_strongest_name),
		cmocka_unit_test(text_changes_only_in_whole_symbols),
		cmocka_unit_test(a_map_knows_which_entries_were_used),
		cmocka_unit_test(a_damaged_map_is_refused_by_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
