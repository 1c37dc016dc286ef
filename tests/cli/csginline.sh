#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/inlining.sh
. "$TESTS/inlining.sh"

COMPILER=$CLANG OPTIONS=(-O2) PLAIN_CALLS=/ OPTIONAL_FLAG=ext-tsp

# record GRAPH ARGUMENT...: the arguments are perf's.
record() {
	need_perf
	perf record -q -N -e cpu-clock:u -F 10000 -o perf.data "${@:2}" >/dev/null
	pprof2csg -o "$1" perf.data
}

record_training() {
	record "$1" -g "$2" 20000000
}

# The attributes that FUNCTION has in a file of LLVM's assembly.
attributes() {
	local group
	group=$(sed -nE "s/^define .*@\"?$2\"?\(.* (#[0-9]+) .*/\1/p" "$1")
	grep "^attributes $group = " "$1"
}

inlines_for_both_goals() {
	inlines_by_context "$1"
	inlines_by_context "$1" --goal speed
}

test_so_it_is_by_clang_14() {
	inlines_for_both_goals clang-14
}

test_so_it_is_by_clang_16() {
	inlines_for_both_goals clang-16
}

test_so_it_is_by_clang_22() {
	inlines_for_both_goals clang-22
}

test_without_context_no_path_is_asked_for() {
	advised "$CLANG" --context 0
	expect_no_match pgo/profile-* '^  '
	rm -r pgo
	advised "$CLANG" --context 1
	expect_match pgo/profile-* '^  '
	expect_no_match pgo/profile-* '^   '
	refuses '--context' csginline --cc "$CLANG" --context 9 -o pgo base.csg base
}

test_an_indirect_call_is_made_direct_in_each_context() {
	local SOURCES=("$TESTS/data/inline/indirect.c")
	build "$CLANG" base
	record base.csg -g ./base 30000000
	csginline --cc "$CLANG" -o pgo base.csg base
	"$CLANG" -O2 @pgo/flags -Rpass=pgo-icall-prom -o app "${SOURCES[@]}" 2>remarks
	expect_match remarks 'Promote indirect call to small'
	expect_equal "$(callees base second)/$(callees app first)/$(callees app second)" //large
	expect_equal "$(./app 1000 swapped)" "$(./base 1000 swapped)"
}

test_a_hot_static_function_is_not_shrunk_for_its_cold_namesake() {
	advised "$CLANG"
	"$CLANG" -O2 @pgo/flags -S -emit-llvm "${SOURCES[@]}"
	attributes contexts.ll twin >hot
	attributes unused.ll other_file >cold
	expect_no_match hot 'minsize|optsize'
	expect_match cold 'minsize.*optsize'
}

test_what_was_pruned_away_is_not_taken_for_cold() {
	advised "$CLANG"
	"$CLANG" -O2 @pgo/flags -S -emit-llvm "${SOURCES[@]}"
	expect_match unused.ll minsize
	pprof2csg --prune 1 -o pruned.csg base.csg
	run 0 csginline --cc "$CLANG" -o doubted pruned.csg base
	expect_match stderr 'pruned.csg is pruned'
	"$CLANG" -O2 @doubted/flags -S -emit-llvm "${SOURCES[@]}"
	cat contexts.ll unused.ll >all.ll
	expect_no_match all.ll 'minsize|optsize'
}

test_a_loop_built_for_size_is_not_vectorised_lane_by_lane() {
	advised "$CLANG"
	echo 'void fill(char *at, int n) { for (int i = 0; i < n; i++) at[i] = i; }' >fill.c
	"$CLANG" -O2 @pgo/flags -mllvm -force-attribute=fill:optsize -S -emit-llvm fill.c
	expect_no_match fill.ll extractelement
}

test_a_new_function_is_compiled_as_usual() {
	advised "$CLANG"
	echo 'int added(int x) { return x / 7; }' >added.c
	"$CLANG" -O2 @pgo/flags -S -emit-llvm added.c
	attributes added.ll added >got
	expect_no_match got 'minsize|optsize|cold'
	expect_no_match added.ll 'function_entry_count", i64 0|unlikely'
}

test_symbol_names_stay_text() {
	advised "$CLANG"
	"$CLANG" -O2 @pgo/flags -S -emit-llvm "${SOURCES[1]}"
	attributes unused.ll "odd'name" >got
	expect_match got minsize
	expect_no_match pgo/flags optnone
}

test_flags_are_touched_only_when_they_change() {
	advised "$CLANG"
	touch -d '1 minute ago' pgo/* mark
	advised "$CLANG"
	expect_equal "$(find pgo -type f -newer mark)" ''
	advised "$CLANG" --context 0
	[[ pgo/flags -nt mark ]]
}

test_only_the_last_two_profiles_and_the_users_files_stay() {
	local first
	advised "$CLANG"
	first=$(echo pgo/profile-*)
	echo mine | tee pgo/profile-notes >pgo/profile-0123456789abcdef
	advised "$CLANG" --context 0
	[[ -f $first ]]
	advised "$CLANG" --context 1
	[[ ! -e $first ]]
	expect_equal "$(find pgo -name 'profile-*' | wc -l)" 4
}

test_explained_paths_have_the_weights_that_csgquery_gives() {
	recorded "$CLANG"
	csginline --cc "$CLANG" --explain --format tsv base.csg base >rows
	expect_match rows $'^inline\t[1-9].*scrambler:\\+3 -> step:\\+4 -> scramble$'
	expect_match rows $'^call\t0\t.*scrambler:\\+3 -> step:\\+3 -> stir$'
	expect_match rows $'^cold\t0\t[1-9][0-9]*\tnever sampled\t"main:optnone #"$'
	grep -E '(scrambler|stirrer):' rows >calls
	cut -f 5 calls | csgquery path base.csg | cut -f 2 >weights
	cut -f 2 calls | expect weights
	csginline --cc "$CLANG" --explain --format json base.csg base >rows.json
	expect_equal "$(jq -r '.[].path' rows.json)" "$(cut -f 5 rows)"
}

# Provides ./new, in which all lines have moved, the hot twin and oddly_named are edited, and
# one function is added.
edited() {
	recorded "$CLANG"
	sed -e '1s/^/\n\n\n/' -e 's/^\t\tROUND(x, 0x13579);/\n\n&/' "${SOURCES[0]}" >contexts.c
	sed 's|return x / 11;|while (x % 3)\n x /= 11;\n return x;|' "${SOURCES[1]}" >unused.c
	echo 'int added(int x) { return x / 7; }' >>unused.c
	SOURCES=(contexts.c unused.c)
	build "$CLANG" new
}

# No changed function is marked cold, and one without samples has no counts either.
follows_older_graph() {
	expect_match stderr 'base.csg is of another build: [1-9][0-9]+\.[0-9]% of its samples matched'
	expect_match pgo/profile-* '^   *[0-9.]+: scramble:'
	expect_no_match pgo/flags 'added|odd|twin'
	expect_no_match pgo/profile-* 'added|odd'
}

test_an_older_graph_is_compared_with_the_recorded_binary() {
	edited
	run 0 csginline --cc "$CLANG" -o pgo base.csg new
	follows_older_graph
	expect_match pgo/flags other_file:minsize
	"$CLANG" -O2 @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app scrambler)" stir
	refuses 'new: is not the build that base.csg' \
		csginline --cc "$CLANG" --recorded new -o pgo base.csg new
}

# advised_after SED-SCRIPT: advises an edited build with the graph of the unedited one.
advised_after() {
	recorded "$CLANG"
	sed "$1" "${SOURCES[0]}" >contexts.c
	SOURCES[0]=contexts.c
	build "$CLANG" new
	run 0 csginline --cc "$CLANG" -o pgo base.csg new
}

test_an_edited_function_keeps_its_paths_and_its_new_lines_are_not_cold() {
	advised_after 's/^\tif (\*stirs)$/\tif (x == 77)\n\t\treturn other_file(x);\n&/'
	expect_match stderr '(100|9[0-9])\.[0-9]% of its samples matched'
	"$CLANG" -O2 @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app scrambler | tr -d ' \n')" other_filestir
	expect_equal "$(callees app stirrer | tr -d ' \n')" other_filescramble
	grep -A 7 ': step:' pgo/profile-* >counts
	expect_match counts ' 3\.0: 1000$'
	# Where the timer's skid spares one copy of step, only the other is described.
	expect_match counts ' [56]\.0: 0$'
	csginline --cc "$CLANG" --explain base.csg new >rows
	expect_match rows '^usual .* edited, with its samples moved +step$'
	expect_match rows '^inline .* (scrambler:\+3 -> step:\+6 -> scramble|stirrer:\+3 -> step:\+5 -> stir)$'
}

test_no_call_is_cold_if_much_of_the_graph_is_lost() {
	advised_after 's/stirrer/renamed/; s/\<stir\>/shake/'
	expect_match stderr 'no call is taken for cold'
	"$CLANG" -O2 @pgo/flags -o app "${SOURCES[@]}"
	expect_equal "$(callees app scrambler)" ''
}

test_a_function_whose_time_is_in_a_rewritten_callee_stays_hot() {
	cp "$TESTS/data/inline/wrapper.c" .
	SOURCES=(wrapper.c)
	build "$CLANG" base
	csgrecord -F 10000 -o base.csg ./base 200000000
	sed -i '/long edited/,/^}/s/^\t/                              /' wrapper.c
	build "$CLANG" new
	csginline --cc "$CLANG" --explain base.csg new >rows
	expect_match rows '^usual .* changed +edited$'
	expect_match rows '^usual .* hot +wrapper$'
}

test_without_the_recorded_binary_nothing_is_taken_for_cold() {
	build "$CLANG" moved
	record moved.csg -g ./moved 10000000
	edited
	mv moved base
	mv moved.csg base.csg
	run 0 csginline --cc "$CLANG" -o pgo base.csg new
	follows_older_graph
	expect_no_match pgo/flags 'minsize|optsize'
	expect_no_match pgo/profile-* twin
	csginline --cc "$CLANG" --recorded base -o pgo base.csg new
	expect_match pgo/flags other_file:minsize
}

test_cc_may_be_several_words() {
	expect_equal "$(csginline --cflags --cc "env  $CLANG -w")" "$(csginline --cflags --cc "$CLANG")"
}

test_a_compiler_that_lacks_a_needed_option_is_refused() {
	advised "$CLANG"
	wrap '[[ $* != *force-attribute* ]] || exit 1'
	cp pgo/flags before
	refuses 'not supported.*force-attribute' csginline --cc ./wrapped -o pgo base.csg base
	cmp before pgo/flags
}

test_other_compilers_are_refused() {
	refuses 'true: this compiler is not supported.*Clang 14.*GCC 11' csginline --cflags --cc true
	refuses 'false: this compiler is not supported' csginline --cc false -o pgo a.csg a
	refuses 'absent: cannot run the compiler' csginline --cflags --cc ./absent
	refuses 'name of the compiler is empty' csginline --cflags --cc ' '
}

test_the_graph_of_another_program_is_refused() {
	recorded "$CLANG"
	SOURCES=("$TESTS"/../examples/make/*.c)
	build "$CLANG" base
	refuses 'base.csg: is of another program.*record' csginline --cc "$CLANG" -o pgo base.csg base
	[[ ! -e pgo ]]
}

test_a_binary_without_a_build_id_is_known_by_name() {
	build "$CLANG" base -Wl,--build-id=none
	record base.csg -g ./base 10000000
	run 0 csginline --cc "$CLANG" -o pgo base.csg base
	expect_no_match stderr 'another build'
	cp base other
	run 0 csginline --cc "$CLANG" -o pgo base.csg other
	# A stray sample may fall in code that has no debug information.
	expect_match stderr 'another build: (100|99)\.[0-9]%'
}

test_poor_recordings_are_refused() {
	recorded "$CLANG"
	record thin.csg -g -F 500 ./base 3000000
	refuses 'only [0-9]+ samples.*csgrecord' csginline --cc "$CLANG" -o pgo thin.csg base
	record flat.csg ./base 10000000
	refuses 'no caller.*csgrecord' csginline --cc "$CLANG" -o pgo flat.csg base
	cat >deep.c <<-EOF
		void down(int n) {
			volatile int room[50] = { 0 };
			if (n) down(n - 1); else while (++room[1] < 1e9) {}
			room[2]++;
		}
		int main(void) { down(50); }
	EOF
	SOURCES=(deep.c)
	build "$CLANG" frameless -fomit-frame-pointer
	csgrecord -F 10000 -o frameless.csg ./frameless
	refuses 'no caller.*--cflags' csginline --cc "$CLANG" -o pgo frameless.csg frameless
	strip base
	refuses 'base: has no debug information' csginline --cc "$CLANG" -o pgo base.csg base
}

test_bad_files_and_arguments() {
	recorded "$CLANG"
	refuses '^csginline: base: ' csginline --cc "$CLANG" -o pgo base base.csg
	refuses '^csginline: base.csg: ' csginline --cc "$CLANG" -o pgo base.csg base.csg
	refuses 'base/pgo: cannot make' csginline --cc "$CLANG" -o base/pgo base.csg base
	refuses '--cc' csginline --cflags
	refuses '-o DIR' csginline --cc "$CLANG" base.csg base
	refuses '--goal' csginline --cc "$CLANG" --goal fast -o pgo base.csg base
}

# follows_edits PATTERN BUILD...: the pattern matches a line that compiles the unedited file.
follows_edits() {
	run 0 "${@:2}"
	expect_match stdout "$1"
	run 0 "${@:2}"
	expect_no_match stdout "$1|csginline "
	sed -i '1s/^/\n/' make/table.c
	run 0 "${@:2}"
	expect_match stdout 'table\.(c\.)?o'
	expect_no_match stdout "$1|csgrecord "
}

examples() {
	unset MAKEFLAGS
	cp -r "$TESTS"/../examples/{make,cmake} .
	sed -i 's/20000000/10000000/' make/Makefile cmake/CMakeLists.txt
}

test_the_example_makefile() {
	examples
	follows_edits '@pgo/flags -c -o wordfreq.o' make -C make CC="$CLANG"
	expect_equal "$(make/wordfreq 1000)" "$(make/pgo/wordfreq 1000)"
	run 0 make -C make CC="$CLANG" retrain
	expect_match stdout '@pgo/flags -c -o wordfreq.o'
}

test_the_example_for_cmake() {
	command -v cmake >/dev/null || skip 'no cmake'
	examples
	cmake -S cmake -B out -DCMAKE_C_COMPILER="$CLANG"
	follows_edits 'pgo/flags .* -c .*wordfreq.c$' cmake --build out -v
	expect_equal "$(out/wordfreq 1000)" "$(out/wordfreq_base 1000)"
	cmake --build out -t retrain
	run 0 cmake --build out -v
	expect_match stdout 'pgo/flags .* -c .*wordfreq.c$'
}

run_tests
