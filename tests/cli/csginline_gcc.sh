#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/inlining.sh
. "$TESTS/inlining.sh"

GCC=${GCC:-gcc}
COMPILER=$GCC PLAIN_CALLS='scramble stir/scramble stir' OPTIONAL_FLAG=tracer
# Left alone, GCC merges the two callers, and folds a callee into its last remaining caller.
OPTIONS=(-O2 -fno-ipa-icf -fkeep-static-functions)

record_training() {
	csgrecord -F 10000 -o "$1" "$2" 15000000 &>/dev/null
}

test_so_it_is_by_gcc_11() {
	inlines_by_context gcc-11
}

# The code of FUNCTION in SOURCE, compiled with FLAG...
code_of() {
	"$GCC" "${OPTIONS[@]}" "${@:3}" -c -o code.o "$2"
	objdump -d --no-show-raw-insn --no-addresses --disassemble="$1" code.o | grep $'^\t'
}

# GCC divides by a constant with a multiplication, unless it compiles for size.
test_a_hot_static_function_is_not_shrunk_for_its_cold_namesake() {
	local SOURCES=(hot.c cold.c)
	local twin='__attribute__((noinline)) static int twin(int x) { return x / 7; }'
	cat >hot.c <<-EOF
		$twin
		int main(void) { for (volatile int i = 1; i < 100000000; i += twin(i) >= 0) {} }
	EOF
	printf '%s\n' "$twin" 'int alone(int x) { return twin(x) / 7; }' >cold.c
	advised "$GCC"
	code_of twin hot.c @pgo/flags >hot
	code_of alone cold.c @pgo/flags >cold
	expect_no_match hot div
	expect_match cold div
}

test_a_cold_function_is_shrunk_but_a_new_one_is_compiled_as_usual() {
	advised "$GCC"
	printf 'int %s(int x) { return x / 7; }\n' added other_file >added.c
	code_of other_file added.c @pgo/flags >cold
	expect_match cold div
	code_of added added.c @pgo/flags >new
	code_of added added.c >usual
	expect_no_match new div
	cmp new usual
}

# The policy wants kernel inlined in main, which would leave its own body without counts.
test_a_function_that_gcc_will_not_inline_keeps_its_counts() {
	local SOURCES=(apart.c) OPTIONS=(-O2)
	cat >apart.c <<-EOF
		static inline __attribute__((always_inline)) int digits(volatile int *x) {
			int n = 0;
			for (int left = *x; left; left /= 7) n++;
			return n;
		}
		__attribute__((noinline)) int kernel(volatile int *x) { return digits(x); }
		int main(void) { for (volatile int i = 1; i < 20000000; i += kernel(&i) > 0) {} }
	EOF
	advised "$GCC"
	csginline --cc "$GCC" --explain base.csg base >rows
	expect_match rows '^inline .* main:.* -> kernel$'
	code_of kernel apart.c @pgo/flags >hot
	expect_match hot mul
	expect_no_match hot div
}

test_an_indirect_call_with_one_main_target_is_made_direct() {
	(($("$GCC" -dumpversion | cut -d. -f1) > 11)) || skip 'GCC 11 cannot'
	local SOURCES=(pointer.c)
	cat >pointer.c <<-EOF
		static int usual(int x) { return x * x % 1000003; }
		static int rare(int x) { return x + 1; }
		int (*volatile chosen)(int) = usual;
		int main(int argc, char **argv) {
			int x = 0;
			if (argc > 2) chosen = rare;
			for (int i = 0; i < 40000000; i++)
				x = chosen(x & 0xfff);
			return x != 0;
		}
	EOF
	advised "$GCC"
	code_of main pointer.c >before
	code_of main pointer.c @pgo/flags >after
	expect_no_match before mul
	expect_match after mul
	"$GCC" "${OPTIONS[@]}" @pgo/flags -o app pointer.c
	run 0 ./app
	run 1 ./app other target
}

test_an_older_graph_still_advises_on_what_is_unchanged() {
	advised "$GCC"
	sed '1s/^/\n\n\n/' "${SOURCES[0]}" >contexts.c
	sed 's|return x / 11;|while (x % 3)\n x /= 11;\n return x;|' "${SOURCES[1]}" >unused.c
	local SOURCES=(contexts.c unused.c)
	build "$GCC" new
	run 0 csginline --cc "$GCC" --recorded base -o pgo base.csg new
	expect_match stderr 'base.csg is of another build'
	"$GCC" "${OPTIONS[@]}" @pgo/flags -o app contexts.c unused.c
	expect_equal "$(calls_of_both app)" stir/scramble
	code_of oddly_named unused.c @pgo/flags >edited
	code_of with_colon unused.c @pgo/flags >cold
	expect_no_match edited div
	expect_match cold div
}

test_only_the_size_goal_holds_back_inlining_and_alignment() {
	advised "$GCC" --goal speed
	expect_no_match pgo/flags 'hint-percent|-fno-align'
	advised "$GCC"
	expect_match pgo/flags hint-percent
}

test_cxx_is_inlined_by_context() {
	command -v g++ >/dev/null || skip 'no g++'
	local SOURCES=(extern.cpp "${SOURCES[1]}")
	sed -E 's/^(APART )?static /\1/' "$TESTS/data/inline/contexts.c" >extern.cpp
	advised g++
	quietly g++ "${OPTIONS[@]}" -Wall -Werror @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app _Z9scramblerPVKiml)" _Z4stirm
	expect_equal "$(./app 1000 all)" "$(./base 1000 all)"
}

test_a_static_cxx_function_that_ran_only_inlined_is_not_shrunk() {
	command -v g++ >/dev/null || skip 'no g++'
	local SOURCES=(local.cpp) GCC=g++
	cat >local.cpp <<-EOF
		static int seventh(int x) { return x / 7; }
		static int unused(int x) { return x / 9; }
		int main() { for (volatile int i = 1, j; i < 200000000; i = i + 1) j = seventh(i); }
	EOF
	advised g++
	code_of _ZL7seventhi local.cpp @pgo/flags >hot
	code_of _ZL6unusedi local.cpp @pgo/flags >cold
	expect_match hot mul
	expect_match cold div
}

test_a_version_with_an_unknown_format_is_refused() {
	local version
	for version in 10 99; do
		wrap "set -- -U__GNUC__ -D__GNUC__=$version \"\$@\""
		refuses 'not supported.*GCC 11' csginline --cflags --cc ./wrapped
	done
}

run_tests
