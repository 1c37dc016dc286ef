#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

GCC=${GCC:-gcc}
SOURCES=("$TESTS/data/inline/contexts.c" "$TESTS/data/inline/unused.c")
# Left alone, GCC merges the two callers, and folds a callee into its last remaining caller.
OPTIONS=(-O2 -fno-ipa-icf -fkeep-static-functions)

# advise CC [OPTION...]: builds and records ./base from SOURCES, and writes pgo/flags.
advise() {
	local cflags kept=$SHARED/${1##*/}-${SOURCES[0]##*/}
	if [[ ! -f $kept.csg ]]; then
		read -ra cflags < <(csginline --cflags --cc "$1")
		"$1" "${OPTIONS[@]}" "${cflags[@]}" -Wl,--build-id -o "$kept" "${SOURCES[@]}"
		csgrecord -F 10000 -o "$kept.csg" "$kept" 15000000 &>/dev/null
	fi
	cp "$kept" base
	cp "$kept.csg" base.csg
	run 0 csginline --cc "$@" -o pgo base.csg base
}

quietly() {
	run 0 "$@"
	expect_empty stdout
	expect_empty stderr
}

inlines_by_context() {
	command -v "$1" >/dev/null || skip "no $1"
	advise "$@"
	expect_equal "$(callees base scrambler)/$(callees base stirrer)" 'scramble stir/scramble stir'
	quietly "$1" "${OPTIONS[@]}" -Werror @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app scrambler)/$(callees app stirrer)" stir/scramble
	expect_equal "$(./app 1000 all)" "$(./base 1000 all)"
}

test_a_call_is_inlined_only_where_it_is_hot() {
	inlines_by_context "$GCC"
}

test_so_it_is_for_speed() {
	inlines_by_context "$GCC" --goal speed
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
	advise "$GCC"
	code_of twin hot.c @pgo/flags >hot
	code_of alone cold.c @pgo/flags >cold
	expect_no_match hot div
	expect_match cold div
}

test_a_cold_function_is_shrunk_but_a_new_one_is_compiled_as_usual() {
	advise "$GCC"
	printf 'int %s(int x) { return x / 7; }\n' added other_file >added.c
	code_of other_file added.c @pgo/flags >cold
	expect_match cold div
	code_of added added.c @pgo/flags >new
	code_of added added.c >usual
	expect_no_match new div
	cmp new usual
}

test_flags_serve_each_step_from_any_directory() {
	local directory=$'new/a b \'c\' "d" \\e $f\ng' source
	local strict=("${OPTIONS[@]}" -Wall -Wextra -Werror "@../$directory/flags")
	advise "$GCC"
	csginline --cc "$GCC" -o "$directory" base.csg base
	mkdir elsewhere
	cd elsewhere
	for source in "${SOURCES[@]}"; do quietly "$GCC" "${strict[@]}" -c "$source"; done
	quietly "$GCC" "${strict[@]}" -o app contexts.o unused.o
	expect_equal "$(callees app scrambler)" stir
}

test_cxx_is_inlined_by_context() {
	command -v g++ >/dev/null || skip 'no g++'
	local SOURCES=(extern.cpp "${SOURCES[1]}")
	sed -E 's/^(APART )?static /\1/' "$TESTS/data/inline/contexts.c" >extern.cpp
	advise g++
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
	advise g++
	code_of _ZL7seventhi local.cpp @pgo/flags >hot
	code_of _ZL6unusedi local.cpp @pgo/flags >cold
	expect_match hot mul
	expect_match cold div
}

test_cold_callees_within_the_threshold_are_inlined() {
	advise "$GCC" --threshold 1000
	"$GCC" "${OPTIONS[@]}" @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app scrambler)$(callees app stirrer)" ''
}

test_the_debug_level_stays_the_users() {
	advise "$GCC"
	"$GCC" -O2 -g3 @pgo/flags -c -o with.o "${SOURCES[0]}"
	"$GCC" -O2 @pgo/flags -c -o without.o "${SOURCES[0]}"
	for file in with.o without.o; do readelf -SW $file >$file.sections; done
	expect_match with.o.sections debug_macro
	expect_no_match without.o.sections debug_info
}

test_the_same_inputs_give_the_same_files() {
	advise "$GCC"
	mv pgo first
	advise "$GCC"
	diff -r first pgo
}

# wrap LINE: a compiler, ./wrapped, that runs the line and then $GCC.
wrap() {
	printf '#!/bin/bash\n%s\nexec %s "$@"\n' "$1" "$GCC" >wrapped
	chmod +x wrapped
}

test_a_flag_that_the_compiler_lacks_is_left_out() {
	advise "$GCC"
	expect_match pgo/flags tracer
	wrap '[[ $* != *tracer* ]] || exit 1'
	csginline --cc ./wrapped -o pgo base.csg base
	expect_no_match pgo/flags tracer
}

test_a_version_with_an_unknown_format_is_refused() {
	local version
	for version in 10 99; do
		wrap "set -- -U__GNUC__ -D__GNUC__=$version \"\$@\""
		refuses 'not supported.*GCC 11' csginline --cflags --cc ./wrapped
	done
}

run_tests
