/* The folding sink against a simple model, and the readers of text on odd and damaged input. */
#include <stdio.h>

#include "formats/formats.h"
#include "profile/folder.h"
#include "support/unit.h"

#define REPORT "Call graph:\n    5 Thread_1\n    + 5 main  (in a) + 1  [0x1]  a.c:3\n"
#define REPORT_END "\nTotal number in stack:\n"

static const struct {
	const char *input, *folded;
} readable[] = {
	{ "\n  a`g+0x1\n\n  b`f(int)+0x2\n  3\n", "b`f;a`g 3\n" },
	{ "  a`g\n  2\n  0  1  :tick-1s\n\n  a`g+0x4\n  1\n\n  4\n", "[unknown] 4\na`g 3\n" },
	{ "\n  a`P::operator->()+0x1\n  bash      7\n", "bash;a`P::operator-> 7\n" },
	{ "@m[sh, \n    k+1\n, \n    u;v(int)+2\n]: 2\n@m[sh, , ]: 1\n", "sh 1\nsh;u:v;k 2\n" },
	{ "@[\n\t4011 f+1 (/bin/a)\n\t4022 main+9 (/bin/a)\n, a, 12]: 2\n", "a;12;main;f 2\n" },
	{ "#0  0x1 in ?? () from /lib/c.so\n#1  <signal handler called>\n#2  0x2 in ?? ()\n",
	  "[unknown];<signal handler called>;[c.so] 1\n" },
	{ "#0  0x1 in F<void ()>::g(int) const () from a\n#0  h (\n    a=1) at h.c:1\n",
	  "F<void ()>::g 1\nh 1\n" },
	{ REPORT
	  "    +   2 f(int)  (in b.dylib) + 1,2  [0x2,0x3]\n    +   1 ???  [0x9]\n" REPORT_END,
	  "Thread_1;a`main 2\nThread_1;a`main;??? 1\nThread_1;a`main;b`f 2\n" },
	{ "Call graph: \n    5 Thread_1 \n" REPORT_END, "Thread_1 5\n" },
	/* Lines that are alike but for their end. */
	{ REPORT "    +   1 f  (in b) + 1  [0x2]\n    +   1 f  (in b) + 2  [0x3]\n"
		 "    +   1 g(a)::h  [0x4]\n    +   1 g(a)::i  [0x5]\n" REPORT_END,
	  "Thread_1;a`main 1\nThread_1;a`main;b`f 2\nThread_1;a`main;g(a)::h 1\n"
	  "Thread_1;a`main;g(a)::i 1\n" },
	{ "#0  \033[34m0x1\033[m in \033[33mmain\033[m (\033[36mn\033[m=1)\n", "main 1\n" },
	{ "alloc;f;T 1\nalloc;f;T 2\n# bytes f;T 64\n", "alloc;f;T 3\n" },
	/* Folded stacks that look like the others. */
	{ "alloc;f 1\nmain 2\n", "alloc;f 1\nmain 2\n" },
	{ "  a`f;a`g   1\n  a`h   2\n", "a`f;a`g 1\na`h 2\n" },
	{ "@a[1];f 1\n#0 x;g 2\n", "#0 x;g 2\n@a[1];f 1\n" },
};

static const struct {
	const char *input, *fault, *rest;
} damaged[] = {
	{ "\n a`f\n 1\n a`g\n", "in:4: cut short", "a`f 1\n" },
	{ "\n a`f\n 1\n a`f\nnoise\n 1\n", "in:5: neither", "a`f 2\n" },
	{ "\n a`f\n 99999999999999999999\n a`g\n 1\n", "in:3: the count", "a`g 1\n" },
	{ "@[\n f\n@[\n g\n]: 1\n", "in:3: cut short", "g 1\n" },
	{ "@[\n f\n]: count 1, average 2\n", "in:3: the value", "" },
	{ "@[\n f\n]: 1\n g\n]: 2\n", "in:5: the end of a stack", "f 1\n" },
	{ "#0  f () at a.c:1\n#2  0x1 in g ()\n", "in:2: frame #2 where #1", "f 1\n" },
	{ "#0  f () at a.c:1\n#1  0x1 in ma", "in:2: the frame has no", "f 1\n" },
	{ REPORT, "in:3: cut short", "Thread_1;a`main 5\n" },
	{ REPORT "    +   6 f\n" REPORT_END, "in:4: the callees", "Thread_1;a`main 5\n" },
	{ REPORT "    +       1 f\n" REPORT_END, "in:4: the indent", "Thread_1;a`main 5\n" },
	{ "alloc;T 1\n# bytes T 8\n# bytes U\n", "in:3: the row", "alloc;T 1\n" },
};

static int fold(struct span text, bool skip_bad, struct buffer *out, struct diag *diag)
{
	struct read_options options = { .skip_bad = skip_bad };
	struct folder folder;
	struct input in;
	int rc = folder_init(&folder, &(struct fold_options){ 0 }, diag);

	out->len = 0;
	if (rc == 0 && (rc = input_open_memory(&in, "in", text, diag)) == 0) {
		rc = format_read_input(&in, &options, &folder.sink, diag);
		input_close(&in);
	}
	if (rc == 0)
		rc = folded_stacks_write(&folder.stacks, out, diag);
	folder_free(&folder);
	return rc;
}

TEST(reads_each_format)
{
	struct buffer out = { 0 };
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(readable); i++) {
		assert_ok(fold(span_of(readable[i].input), false, &out, &diag));
		assert_span(buffer_span(&out), readable[i].folded);
	}
	buffer_free(&out);
}

TEST(refuses_or_skips_damage)
{
	struct buffer out = { 0 };
	struct diag diag = { 0 };

	for (size_t i = 0; i < COUNT_OF(damaged); i++) {
		assert_fault(fold(span_of(damaged[i].input), false, &out, &diag), damaged[i].fault);
		assert_ok(fold(span_of(damaged[i].input), true, &out, &diag));
		assert_span(buffer_span(&out), damaged[i].rest);
	}
	buffer_free(&out);
}

TEST(random_damage_gives_lines_or_a_located_fault)
{
	static const char marks[] = "\n \t#@[]:,;`()+-0\r";
	struct buffer text = { 0 }, out = { 0 };
	struct diag diag = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < 6000; i++) {
		text.len = 0;
		buffer_add(&text, span_of(readable[i % COUNT_OF(readable)].input));
		for (int n = 0; n < 2; n++)
			text.at[random_below(&seed, (uint32_t)text.len)] =
				marks[random_below(&seed, sizeof marks)];
		text.len -= random_below(&seed, 8);
		if (fold(buffer_span(&text), random_below(&seed, 2), &out, &diag) < 0)
			assert_true(span_starts(span_of(diag.text), SPAN("in:")));
		else
			assert_true(out.len == 0 || vec_last(&out) == '\n');
	}
	buffer_free(&text);
	buffer_free(&out);
}

TEST(only_an_offset_is_left_out_of_a_remembered_line)
{
	struct buffer text = { 0 }, out = { 0 };
	struct diag diag = { 0 };

	for (int i = 0; i < 200; i++)
		buffer_printf(&text, "\n  a`f+0x%x\n  a`g%d\n  +0x%d\n  1\n", i, i % 2, i % 2);
	assert_ok(fold(buffer_span(&text), false, &out, &diag));
	assert_span(buffer_span(&out), "+0x0;a`g0;a`f 100\n+0x1;a`g1;a`f 100\n");
	buffer_free(&text);
	buffer_free(&out);
}

enum { ROWS = 300, ROW_SIZE = 32 };

static int compare_rows(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* The names differ in bytes on both sides of ";", and some start with others. */
TEST(output_is_the_sorted_sum)
{
	static const char *const names[] = { "a", "a.", "a:", "a<", "ab", "a b", "b", "\303\251" };
	struct buffer text = { 0 }, want = { 0 }, out = { 0 };
	struct diag diag = { 0 };
	uint64_t seed = 1;

	for (uint32_t round = 0; round < 50; round++) {
		char rows[ROWS][ROW_SIZE];

		text.len = want.len = 0;
		for (size_t i = 0; i < ROWS; i++) {
			size_t start = text.len;

			for (uint32_t left = random_below(&seed, 4) + 1; left > 0; left--)
				buffer_printf(&text, "%s%s",
					      names[random_below(&seed, 2 + round % 7)],
					      left > 1 ? ";" : "");
			snprintf(rows[i], ROW_SIZE, "%s", buffer_text(&text) + start);
			buffer_add(&text, SPAN(" 1\n"));
		}
		qsort(rows, ROWS, ROW_SIZE, compare_rows);
		for (size_t i = 0, first = 0; i < ROWS; i++) {
			if (i + 1 < ROWS && strcmp(rows[i], rows[i + 1]) == 0)
				continue;
			buffer_printf(&want, "%s %zu\n", rows[i], i + 1 - first);
			first = i + 1;
		}
		assert_ok(fold(buffer_span(&text), false, &out, &diag));
		assert_span(buffer_span(&out), buffer_text(&want));
	}
	buffer_free(&text);
	buffer_free(&want);
	buffer_free(&out);
}

TEST(a_name_stays_one_frame_on_one_line)
{
	struct folded_stacks stacks = { 0 };
	struct diag diag = { 0 };
	uint32_t id;

	assert_ok(folded_stacks_name(&stacks, SPAN("[u8; 4]\r\nx"), &id, &diag));
	assert_span(strtab_get(&stacks.names, id), "[u8: 4]  x");
	folded_stacks_free(&stacks);
}

static uint32_t add_frame(struct profile *p, const char *name, enum module_kind kind,
			  uint32_t flags)
{
	struct function function = { 0 };
	struct frame frame = { .flags = flags };
	struct diag diag = { 0 };
	uint32_t id;

	assert_ok(profile_add_string(p, span_of(name), &function.name, &diag));
	assert_ok(profile_add_module(p, (struct module){ .kind = kind }, &function.module, &diag));
	assert_ok(profile_add_function(p, function, &frame.function, &diag));
	assert_ok(profile_add_frame(p, frame, &id, &diag));
	return id;
}

/* Two threads with the same frames at different addresses, and then a sample without frames. */
static void expect_printed(struct fold_options options, const char *want)
{
	struct recording_column column = { .is_default = true };
	struct recording recording = { .name = "in", .columns = &column, .column_count = 1 };
	struct buffer out = { 0 };
	struct diag diag = { 0 };
	struct folder f;

	assert_ok(folder_init(&f, &options, &diag));
	assert_ok(profile_add_count_column(&f.profile, &column.column, &diag));
	uint32_t frames[] = { add_frame(&f.profile, "", MODULE_USER, 0),
			      add_frame(&f.profile, "i", MODULE_USER, FRAME_INLINED),
			      add_frame(&f.profile, "j", MODULE_JIT, 0),
			      add_frame(&f.profile, "k", MODULE_KERNEL, 0) };
	uint64_t addresses[COUNT_OF(frames)] = { 0 };
	struct sample_value one = { column.column, 1 };
	struct sample s = {
		.frames = frames, .addresses = addresses, .values = &one, .value_count = 1, .pid = 7
	};

	assert_ok(profile_add_string(&f.profile, SPAN("a b"), &s.command, &diag));
	for (s.tid = 7; s.tid <= 9; s.tid++) {
		s.depth = s.tid < 9 ? COUNT_OF(frames) : 0;
		s.shared = s.tid == 8 ? s.depth : 0;
		addresses[0] += 0xa;
		assert_ok(f.sink.add_sample(&f.sink, &s, &diag));
	}
	assert_ok(f.sink.end_input(&f.sink, &recording, &diag));
	assert_ok(folded_stacks_write(&f.stacks, &out, &diag));
	assert_span(buffer_span(&out), want);
	buffer_free(&out);
	folder_free(&f);
}

TEST(prints_roots_marks_and_addresses)
{
	expect_printed((struct fold_options){ .root = FOLD_ROOT_PID },
		       "a_b-7 1\na_b-7;[unknown];i;j;k 2\n");
	expect_printed((struct fold_options){ .root = FOLD_ROOT_TID },
		       "a_b-7/7;[unknown];i;j;k 1\na_b-7/8;[unknown];i;j;k 1\na_b-7/9 1\n");
	expect_printed((struct fold_options){ .root = FOLD_ROOT_NONE, .addresses = true },
		       "[unknown <14>];i;j;k 1\n[unknown <a>];i;j;k 1\na_b 1\n");
	expect_printed((struct fold_options){ .mark_kernel = true,
					      .mark_jit = true,
					      .mark_inlined = true },
		       "a_b 1\na_b;[unknown];i_[i];j_[j];k_[k] 2\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_each_format),
		cmocka_unit_test(refuses_or_skips_damage),
		cmocka_unit_test(random_damage_gives_lines_or_a_located_fault),
		cmocka_unit_test(only_an_offset_is_left_out_of_a_remembered_line),
		cmocka_unit_test(output_is_the_sorted_sum),
		cmocka_unit_test(prints_roots_marks_and_addresses),
		cmocka_unit_test(a_name_stays_one_frame_on_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
