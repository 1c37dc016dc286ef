#include "formats/formats.h"
#include "support/unit.h"
#include "symbol/tidy.h"

/* Writes each sample as "command pid/tid column=period: root; ...; leaf". */
struct listing {
	struct sink sink;
	struct profile profile;
	struct buffer text;
	bool shows_addresses;
};

static void list_frame(struct listing *l, uint32_t id)
{
	const struct profile *p = &l->profile;
	const struct frame *frame = profile_frame(p, id);
	const struct function *function = profile_function(p, frame->function);
	uint32_t kind = profile_module(p, function->module)->kind;

	buffer_printf(&l->text, " %s", profile_string(p, function->name).ptr);
	if (frame->line > 0)
		buffer_printf(&l->text, "@%s:%u", profile_string(p, function->file).ptr,
			      frame->line);
	buffer_printf(&l->text, "%s%s|", frame->flags & FRAME_INLINED ? "+i" : "",
		      kind == MODULE_KERNEL ? "+k" : "");
}

static int list_sample(struct sink *sink, const struct sample *sample, struct diag *diag)
{
	struct listing *l = (struct listing *)sink;
	const struct profile *p = &l->profile;

	buffer_printf(&l->text, "%s %d/%d %s=%" PRId64 ":", profile_string(p, sample->command).ptr,
		      sample->pid, sample->tid,
		      profile_string(p, profile_column(p, sample->values[1].column)->type).ptr,
		      sample->values[1].value);
	for (size_t i = 0; i < sample->depth; i++) {
		list_frame(l, sample->frames[i]);
		if (l->shows_addresses)
			buffer_printf(&l->text, "%" PRIx64, sample->addresses[i]);
	}
	buffer_add_char(&l->text, '\n');
	return buffer_check(&l->text, diag);
}

static int end_listing(struct sink *sink, const struct recording *recording, struct diag *diag)
{
	(void)sink, (void)diag;
	assert_true(recording->column_count > 0);
	return 0;
}

/* want is the listing, or with `fails` a part of the message. */
static void check(const char *text, struct read_options options, bool fails, const char *want)
{
	struct listing l = { .sink = { &l.profile, list_sample, end_listing } };
	struct diag diag = { 0 };
	struct input in;

	assert_ok(profile_init(&l.profile, &diag));
	assert_ok(input_open_memory(&in, "text", span_of(text), &diag));
	if (fails) {
		assert_fault(format_read_input(&in, &options, &l.sink, &diag), want);
	} else {
		assert_ok(format_read_input(&in, &options, &l.sink, &diag));
		assert_span(buffer_span(&l.text), want);
	}
	input_close(&in);
	profile_free(&l.profile);
	buffer_free(&l.text);
}

static void reads(const char *text, const char *want)
{
	check(text, (struct read_options){ 0 }, false, want);
}

#define HEADER "a    77     1.000000:          5 cycles: \n"
#define FRAME "\t            4100 "
#define LISTED "a 0/77 cycles=5:"

TEST(symbols_become_names)
{
	static const char *const cases[][2] = {
		{ "f+0x1c", "f" },
		{ "A::f(int, B<C>) const+0x1", "A::f" },
		{ "A::operator()(int) const", "A::operator()" },
		{ "A::operator<(A const&)", "A::operator<" },
		{ "operator<< <T>(S&, T)", "operator<< <T>" },
		{ "A::operator->() const", "A::operator->" },
		{ "my_operator(int)", "my_operator" },
		{ "(anonymous namespace)::f(int)", "(anonymous namespace)::f" },
		{ "void n::(anonymous namespace)::f()", "void n::(anonymous namespace)::f" },
		{ "net/http.(*conn).serve", "net/http.(*conn).serve" },
		{ "F<(1>2), int (char)>::g(int)", "F<(1>2), int (char)>::g" },
		{ "f(int) const::{lambda()#1}::operator()()",
		  "f(int) const::{lambda()#1}::operator()" },
		{ "<fn() -> (A, B) as T>::call", "<fn() -> (A, B) as T>::call" },
		{ "_$LT$a..B$u20$as$u20$C$GT$::d::h0123456789abcdef+0x4", "<a::B as C>::d" },
		{ "Ljava/io/File;.open(I)V", "java/io/File;.open" },
		{ "Load:x /a/(b)/c.js:1", "Load:x /a/(b)/c.js:1" },
		{ "+0x1", "+0x1" },
	};
	struct buffer name = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		name.len = 0;
		tidy_symbol(&name, span_of(cases[i][0]));
		assert_span(buffer_span(&name), cases[i][1]);
	}
	buffer_free(&name);
}

/* Each subset of the fields, with and without a call chain, padded as perf pads them. */
TEST(any_set_of_fields)
{
	enum {
		COMM = 1,
		IDS = 2,
		CPU = 4,
		TIME = 8,
		PERIOD = 16,
		EVENT = 32,
		DSO = 64,
		CHAIN = 128
	};
	static const char *const fields[] = { "   76/77    ", "[001] ",
					      "    1.000000: ", "       250 ", "cycles:u: " };

	for (unsigned set = 0; set < 2 * CHAIN; set++) {
		struct buffer text = { 0 }, want = { 0 };

		for (int repeat = 0; repeat < 2; repeat++) {
			const char *command = repeat ? "Pool 3" : "main";

			if (set & COMM)
				buffer_printf(&text, "%*s ", set & CHAIN ? 0 : 16, command);
			for (size_t i = 0; i < COUNT_OF(fields); i++)
				if (set & IDS << i)
					buffer_add(&text, span_of(fields[i]));
			buffer_printf(&text, "%s%16x f(int)%s\n%s", set & CHAIN ? "\n\t" : " ",
				      0x4100, set & DSO ? " (/bin/a)" : "",
				      set & CHAIN ? "\n" : "");
			buffer_printf(&want, "%s %s %s=%d: f|\n", set & COMM ? command : "",
				      set & IDS ? "76/77" : "0/0",
				      set & EVENT ? "cycles" : "event1", set & PERIOD ? 250 : 1);
		}
		reads(buffer_text(&text), buffer_text(&want));
		buffer_free(&text);
		buffer_free(&want);
	}
}

TEST(commands_hold_anything)
{
	static const char *const commands[] = {
		"12",	   "a 12", "a: b:",	     "# x", "|1", "[003]",
		"1/2 [3]", "cc1",  "x 1.000000: y:", ":-1"
	};

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		struct buffer text = { 0 }, want = { 0 };

		buffer_printf(&text, HEADER "\n");
		buffer_printf(&want, LISTED "\n");
		for (int period = 1; period < 3; period++) {
			buffer_printf(&text,
				      "%s    77     2.000000: %10d cycles: \n" FRAME "f (/a)\n\n",
				      commands[i], period);
			buffer_printf(&want, "%s 0/77 cycles=%d: f|\n", commands[i], period);
		}
		reads(buffer_text(&text), buffer_text(&want));
		buffer_free(&text);
		buffer_free(&want);
	}
}

TEST(modules_hold_anything)
{
	reads(HEADER FRAME "f+0x1 (/a (b/c.so)\n" FRAME "[unknown] (/a/b) c (deleted))\n" FRAME
			   "F<int (*)()>::g (/a (x86)/b)\n" FRAME "h+0x2 ([nf_tables])\n",
	      LISTED " h+k| F<int (*)()>::g| [b) c (deleted)]| f|\n");
}

TEST(only_java_chains_are_split)
{
	reads(HEADER FRAME "La/B;::c->La/D;::e+0x4 (/tmp/perf-1.map)\n" FRAME
			   "P::operator->+0x4 (/a)\n" FRAME "RegExp:a->b (/tmp/perf-1.map)\n",
	      LISTED " RegExp:a->b| P::operator->| a/B;::c| a/D;::e+i|\n");
}

TEST(inlined_frames_and_source_lines)
{
	reads(HEADER FRAME "in+0x1\n  a.h:3 (inlined)\n" FRAME "out+0x1 (/vmlinux)\n  a.c:9\n"
			   "\t            4200 alias+0x1\n  ??:0 (inlined)\n\n",
	      LISTED " alias| out@a.c:9+k| in@a.h:3+i+k|\n");
}

TEST(other_fields_are_no_frames)
{
	reads("a    77     1.000000: sched:sched_switch: prev_comm=a 12 ==> x: 1\n" FRAME
	      "f (/a)\n ABI:2    AX:0x1 \n"
	      "a    77     2.000000: faults:     7f26f4ae1540 table+0x0 (/a)\n" FRAME "g (/a)\n\n"
	      "a    77     3.000000: PERF_RECORD_NAMESPACES 77/77\n\t\t[0/net: 4/0xf0]\n"
	      "a    77     4.000000: faults:     7f26f4ae1540 table (/a)             4100 h (/a) "
	      "insn: 48 89\n|12       return 0;\n",
	      "a 0/77 sched:sched_switch=1: f|\na 0/77 faults=1: g|\na 0/77 faults=1: h|\n");
}

TEST(modifiers_tell_events_apart)
{
	reads("a    77     1.000000:          5 cycles:u: \n\n"
	      "a    77     1.000000:          6 cycles:k: \n\n",
	      "a 0/77 cycles:u=5:\na 0/77 cycles:k=6:\n");
}

TEST(text_that_is_cut_short_is_refused)
{
	struct read_options options = { 0 };

	check(HEADER FRAME "f (/a)\n" FRAME "mai", options, true, "text:3: a frame without");
	check(HEADER FRAME "f (/a)\n\n" HEADER "\na    77     1.0", options, true,
	      "text:6: neither");
}

/* Enough text for many blocks, with a bad line far into it. */
TEST(threads_change_neither_order_nor_line_numbers)
{
	struct buffer text = { 0 }, want = { 0 }, place = { 0 };
	uint64_t seed = 1;
	unsigned line = 0;

	for (unsigned i = 0; i < 20000; i++) {
		unsigned depth = random_below(&seed, 6), names[6];

		buffer_printf(&text, "t%u    77 %5u.000000: %10u cycles: \r\n", i % 3, i, i);
		buffer_printf(&want, "t%u 0/77 cycles=%u:", i % 3, i);
		for (unsigned d = 0; d < depth; d++)
			buffer_printf(&text, FRAME "f%u+0x1 (/a)\r\n",
				      names[d] = random_below(&seed, 12));
		line += 1 + depth;
		while (depth > 0)
			buffer_printf(&want, " f%u|", names[--depth]);
		buffer_add_char(&want, '\n');
		if (i == 15000) {
			buffer_printf(&text, "\twhat?\r\n");
			buffer_printf(&place, "text:%u: ", ++line);
		}
		if (i % 7 > 0) {
			buffer_printf(&text, "\r\n");
			line++;
		}
	}
	for (unsigned threads = 1; threads <= 4; threads += 3) {
		struct read_options options = { .threads = threads };

		check(buffer_text(&text), options, true, buffer_text(&place));
		options.skip_bad = true;
		check(buffer_text(&text), options, false, buffer_text(&want));
	}
	buffer_free(&text);
	buffer_free(&want);
	buffer_free(&place);
}

/* More functions than the cache holds. */
TEST(many_lines_that_come_back_are_read_alike)
{
	enum { SAMPLES = 1200, DEPTH = 70, FUNCTIONS = 200000 };
	struct buffer text = { 0 }, want = { 0 };
	uint64_t seed = 0;

	for (int i = 0; i < SAMPLES; i++) {
		uint32_t stack[DEPTH];

		buffer_add(&text, SPAN("app 1/2 3.0: 5 cycles:\n"));
		buffer_add(&want, SPAN("app 1/2 cycles=5:"));
		for (int d = 0; d < DEPTH; d++) {
			stack[d] = random_below(&seed, FUNCTIONS);
			buffer_printf(&text, "\t%16x f%u+0x1 (/bin/app)\n", stack[d], stack[d]);
		}
		for (int d = DEPTH; d-- > 0;)
			buffer_printf(&want, " f%u|", stack[d]);
		buffer_add(&text, SPAN("\n"));
		buffer_add(&want, SPAN("\n"));
	}
	check(buffer_text(&text), (struct read_options){ .threads = 1 }, false, buffer_text(&want));
	buffer_add(&text, SPAN("app 1/2 3.0: 5 cycles:\n\t1 f+0x1 (/bin/app)\n\tnonsense\n\n"));
	check(buffer_text(&text), (struct read_options){ .threads = 1 }, true,
	      "text:86403: not a frame");
	buffer_free(&text);
	buffer_free(&want);
}

/* A "#" becomes digits. */
static void add_pattern(struct buffer *out, const char *pattern, uint64_t *seed)
{
	for (; *pattern; pattern++)
		if (*pattern == '#')
			buffer_printf(out, "%x", random_below(seed, 3) * 0xad);
		else
			buffer_add_char(out, *pattern);
}

/* perf's own width is 16. With another, each line is parsed whole. */
static struct buffer list_random_frames(uint64_t seed, int width)
{
	static const char *const symbols[] = { "f",	    "f+0x#",	    "g(int)+0x#", "+0x#",
					       "f+0x#+0x1", "f+0x# (i)",    "[unknown]",  "f+0x#z",
					       "f+0x#F",    "operator++0x#" };
	static const char *const modules[] = { " (/a)", " (/a+0x#)", " (inlined)", " (/b)\r", "" };
	struct listing l = { .sink = { &l.profile, list_sample, end_listing },
			     .shows_addresses = true };
	struct read_options options = { .skip_bad = true };
	bool has_modules = seed % 2;
	struct buffer text = { 0 };
	struct diag diag = { 0 };
	struct input in;

	for (int i = 0; i < 500; i++) {
		buffer_add(&text, i % 5 == 0 ? SPAN("\n" HEADER) : SPAN(""));
		buffer_printf(&text, "\t%*" PRIx64 " ", width,
			      UINT64_C(0xfedcba9876543210) >> 20 * random_below(&seed, 4));
		add_pattern(&text, symbols[random_below(&seed, COUNT_OF(symbols))], &seed);
		if (has_modules)
			add_pattern(&text, modules[random_below(&seed, COUNT_OF(modules))], &seed);
		buffer_add_char(&text, '\n');
	}
	assert_ok(profile_init(&l.profile, &diag));
	assert_ok(input_open_memory(&in, "text", buffer_span(&text), &diag));
	assert_ok(format_read_input(&in, &options, &l.sink, &diag));
	input_close(&in);
	profile_free(&l.profile);
	buffer_free(&text);
	return l.text;
}

TEST(lines_of_one_template_mean_what_they_would_alone)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		struct buffer got = list_random_frames(seed * 10001, 16);
		struct buffer want = list_random_frames(seed * 10001, 17);

		assert_non_null(strstr(buffer_text(&want), "|fedcba9876543210"));
		assert_span(buffer_span(&got), buffer_text(&want));
		buffer_free(&got);
		buffer_free(&want);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_become_names),
		cmocka_unit_test(any_set_of_fields),
		cmocka_unit_test(commands_hold_anything),
		cmocka_unit_test(modules_hold_anything),
		cmocka_unit_test(only_java_chains_are_split),
		cmocka_unit_test(inlined_frames_and_source_lines),
		cmocka_unit_test(other_fields_are_no_frames),
		cmocka_unit_test(modifiers_tell_events_apart),
		cmocka_unit_test(text_that_is_cut_short_is_refused),
		cmocka_unit_test(many_lines_that_come_back_are_read_alike),
		cmocka_unit_test(lines_of_one_template_mean_what_they_would_alone),
		cmocka_unit_test(threads_change_neither_order_nor_line_numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
