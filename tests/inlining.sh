# shellcheck shell=bash
# The tests that csginline must pass with every C compiler, and their helpers. Source it after lib.sh,
# and set COMPILER, OPTIONS (its flags for every build) and these:
#   PLAIN_CALLS      what scrambler and stirrer call in a build without advice
#   OPTIONAL_FLAG    a part of a flag that the advice can do without
#   record_training  GRAPH PROGRAM: records a run of the program

SOURCES=("$TESTS/data/inline/contexts.c" "$TESTS/data/inline/unused.c")

# build CC OUTPUT [FLAG...]: a build of SOURCES to be recorded.
build() {
	local cflags
	read -ra cflags < <(csginline --cflags --cc "$1")
	"$1" "${OPTIONS[@]}" "${cflags[@]}" -Wl,--build-id "${@:3}" -o "$2" "${SOURCES[@]}"
}

# recorded CC: provides ./base and its graph ./base.csg.
recorded() {
	local kept=$SHARED/${1##*/}-${SOURCES[0]##*/}.base
	if [[ ! -f $kept.csg ]]; then
		build "$1" "$kept"
		record_training "$kept.csg" "$kept"
	fi
	cp "$kept" base
	cp "$kept.csg" base.csg
}

# advised CC [OPTION...]: those, and pgo/flags.
advised() {
	recorded "$1"
	run 0 csginline --cc "$@" -o pgo base.csg base
	expect_empty stdout
	expect_match stderr '^csginline: [0-9]+ samples; an estimated [0-9.]+% of the run time'
	expect_equal "$(wc -l <stderr)" 1
}

calls_of_both() {
	echo "$(callees "$1" scrambler)/$(callees "$1" stirrer)"
}

inlines_by_context() {
	command -v "$1" >/dev/null || skip "no $1"
	advised "$@"
	expect_equal "$(calls_of_both base)" "$PLAIN_CALLS"
	quietly "$1" "${OPTIONS[@]}" -Werror @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(calls_of_both app)" stir/scramble
	expect_equal "$(./app 1000 all)" "$(./base 1000 all)"
}

# wrap LINE: a compiler, ./wrapped, that runs the line and then $COMPILER.
wrap() {
	printf '#!/bin/bash\n%s\nexec %s "$@"\n' "$1" "$COMPILER" >wrapped
	chmod +x wrapped
}

test_a_call_is_inlined_only_where_it_is_hot() {
	inlines_by_context "$COMPILER"
}

test_so_it_is_for_speed() {
	inlines_by_context "$COMPILER" --goal speed
}

test_cold_callees_within_the_threshold_are_inlined() {
	advised "$COMPILER" --threshold 1000
	"$COMPILER" "${OPTIONS[@]}" @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(calls_of_both app)" /
	refuses '--threshold' csginline --cc "$COMPILER" --threshold -1 -o pgo base.csg base
}

test_flags_serve_each_step_from_any_directory() {
	local directory=$'new/a b \'c\' "d" \\e $f\ng' source
	local strict=("${OPTIONS[@]}" -Wall -Wextra -Werror "@../$directory/flags")
	recorded "$COMPILER"
	csginline --cc "$COMPILER" -o "$directory" base.csg base
	mkdir elsewhere
	cd elsewhere || exit
	for source in "${SOURCES[@]}"; do quietly "$COMPILER" "${strict[@]}" -c "$source"; done
	quietly "$COMPILER" "${strict[@]}" -o app contexts.o unused.o
	expect_equal "$(callees app scrambler)" stir
}

test_the_debug_level_stays_the_users() {
	local file
	advised "$COMPILER"
	"$COMPILER" -O2 -g @pgo/flags -c -o with.o "${SOURCES[0]}"
	"$COMPILER" -O2 -g1 @pgo/flags -c -o less.o "${SOURCES[0]}"
	"$COMPILER" -O2 @pgo/flags -c -o without.o "${SOURCES[0]}"
	for file in base with.o less.o without.o; do readelf --debug-dump=info $file >$file.dump; done
	expect_match base.dump DW_TAG_formal_parameter
	expect_match with.o.dump DW_TAG_formal_parameter
	expect_no_match less.o.dump DW_TAG_formal_parameter
	expect_empty without.o.dump
}

test_the_same_inputs_give_the_same_files() {
	advised "$COMPILER"
	mv pgo first
	csginline --cc "$COMPILER" -o pgo - base <base.csg
	diff -r first pgo
}

test_decisions_are_checked_against_a_rebuilt_binary() {
	advised "$COMPILER"
	"$COMPILER" "${OPTIONS[@]}" -g @pgo/flags -o app "${SOURCES[@]}"
	csginline --cc "$COMPILER" --check app base.csg base >rows || (($? == 1))
	expect_match rows '^yes +inline .* scrambler:.* -> scramble$'
	run 1 csginline --cc "$COMPILER" --check base base.csg base
	if [[ $PLAIN_CALLS == / ]]; then
		expect_match rows '^yes +call .* scrambler:.* -> stir$'
		expect_match stdout '^no +call .* scrambler:.* -> stir$'
	else
		expect_match stdout '^no +inline .* scrambler:.* -> scramble$'
	fi
	"$COMPILER" "${OPTIONS[@]}" @pgo/flags -o app "${SOURCES[@]}"
	refuses 'app: has no debug information.*-g' csginline --cc "$COMPILER" --check app base.csg base
}

test_a_flag_that_the_compiler_lacks_is_left_out() {
	advised "$COMPILER"
	expect_match pgo/flags "$OPTIONAL_FLAG"
	grep -v -e "$OPTIONAL_FLAG" -e '^-mllvm$' pgo/flags >others
	wrap "[[ \$* != *$OPTIONAL_FLAG* ]] || exit 1"
	mv wrapped clang-or-not
	csginline --cc ./clang-or-not -o pgo base.csg base
	grep -v '^-mllvm$' pgo/flags | expect others
}

test_one_run_answers_all_if_the_name_tells_the_compiler() {
	local name=./my-${COMPILER##*/}
	[[ $name =~ clang|gcc ]] || skip "$COMPILER has no telling name"
	recorded "$COMPILER"
	wrap 'echo >>runs'
	cp wrapped "$name"
	csginline --cflags --cc "$name"
	expect_equal "$(wc -l <runs)" 1
	csginline --cc "$name" --threshold 1000 -o pgo base.csg base
	expect_equal "$(wc -l <runs)" 2
	mv pgo first
	csginline --cc ./wrapped --threshold 1000 -o pgo base.csg base
	expect_equal "$(wc -l <runs)" 4
	diff -r first pgo
}
