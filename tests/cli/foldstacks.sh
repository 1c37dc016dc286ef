#!/usr/bin/env bash
# foldstacks: its options, on folded stacks and real recordings of gdb.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_adds_up_and_sorts() {
	printf '%s\n' 'a;b 1' 'a.cold 2' 'a 3' 'a;b 4' 'z 0' 'y 2' 'y -2' 'ab;c 1' >in
	run 0 foldstacks in
	printf '%s\n' 'a 3' 'a.cold 2' 'a;b 5' 'ab;c 1' | expect stdout
	expect_empty stderr
	run 0 foldstacks -n 2 -o out.zst in - <<<'a 1'
	expect_empty stdout
	expect_equal "$(foldstacks out.zst | sed -n 1p)" 'a 4'
}

test_skip_after_and_recursion() {
	printf '%s\n' 'm;f;g;f;h 1' 'm;g;g;g;h 2' 'm;g;h 3' >in
	run 0 foldstacks --skip-after f in
	printf '%s\n' 'f;h 1' 'm;g;g;g;h 2' 'm;g;h 3' | expect stdout
	run 0 foldstacks --skip-after f --skip-after g in
	printf '%s\n' 'f;h 1' 'g;h 5' | expect stdout
	run 0 foldstacks --fold-recursion in
	printf '%s\n' 'm;f;g;f;h 1' 'm;g;h 5' | expect stdout
}

test_diff() {
	printf '%s\n' 'a 1' 'b 3' >old
	printf '%s\n' 'b 2' 'c 6' >new
	run 0 foldstacks --diff old new
	printf '%s\n' 'a 1 0' 'b 3 2' 'c 0 6' | expect stdout
	run 0 foldstacks --diff --normalize old new
	printf '%s\n' 'a 2 0' 'b 6 2' 'c 0 6' | expect stdout
	refuses 'two files' foldstacks --diff old
	refuses 'needs --diff' foldstacks --normalize old
}

test_malformed_lines() {
	printf '%s\n' 'a 1' 'b' 'c x' 'd 2' >in
	refuses 'in:2: .*no weight.*--skip-bad' foldstacks in
	run 0 foldstacks --skip-bad in
	printf '%s\n' 'a 1' 'd 2' | expect stdout
	expect_match stderr 'in:2: .*skipped 2 malformed lines'
	run 0 foldstacks -q --skip-bad in
	expect_empty stderr
	pprof2csg --skip-bad -o graph in
	expect_equal "$(foldstacks graph)" $'a 1\nd 2'
}

test_empty_result_says_why() {
	run 0 foldstacks <<<'Attaching 1 probe...'
	expect_match stderr 'holds no samples'
	run 0 foldstacks <<<'a 0'
	expect_match stderr 'no stack has any weight in samples'
	expect_empty stdout
	run 0 foldstacks <<<$'a 1\na -1'
	expect_match stderr 'no stack has any weight'
	run 0 foldstacks /dev/null
	expect_match stderr 'the input is empty'
}

test_events() {
	printf '%s\n' '@cpu[' '    f+1' '    main+2' ']: 3' '@io[' '    g+1' ']: 7' '@t[12]: 9' >in
	run 0 foldstacks in
	expect stdout <<<'main+2;f+1 3'
	expect_match stderr 'folded the event cpu and left out 7 samples of io'
	expect_match stderr '1 map entry without a stack'
	run 0 foldstacks --event-filter @io --no-offsets in
	expect stdout <<<'g 7'
	refuses "no event 'disk'; its events are: cpu, io" foldstacks --event-filter disk in
	refuses "no column 'bytes'" foldstacks --weight bytes in
	echo 'h 1' >counts
	refuses 'counts: .*--weight samples' foldstacks in counts
	run 0 foldstacks --weight samples in counts
	printf '%s\n' 'h 1' 'main+2;f+1 3' | expect stdout
}

# Prints what gdb says for these commands, stopped inside a small program.
debug() {
	command -v gdb >/dev/null || skip "gdb is not installed"
	c++ -O2 -g -o app "$TESTS/programs/backtrace.cc"
	local command arguments=()
	for command in 'break leaf' run "$@"; do arguments+=(-ex "$command"); done
	gdb -nx -batch -iex 'set debuginfod enabled off' "${arguments[@]}" ./app 2>&1
}

test_real_backtraces() {
	local stack='main;(anonymous namespace)::Call<void(int)>::operator();operator<;leaf'
	debug bt 'bt full' 'thread apply all bt' 'set width 40' bt 'gcore core' >in
	run 0 foldstacks in
	expect stdout <<<"$stack 4"
	run 0 foldstacks --mark-inlined --srcline in
	expect_match stdout '^main:backtrace.cc:[0-9]+;.*;operator<:backtrace.cc:13_\[i\];leaf:[^;]* 4$'
	run 0 foldstacks --lines in
	expect_match stdout ';operator<:13;'
	gdb -nx -batch -iex 'set debuginfod enabled off' -ex bt ./app core >in 2>&1
	run 0 foldstacks in
	expect stdout <<<"$stack 1"
}

# shellcheck disable=SC2016
test_other_text_is_not_perf_script() {
	printf '\n%s\n%s\n%s\n' '      unix`trap+0x2c7' '      unix`main+0x1' '        3' >in
	refuses 'in: not the text of perf script; it looks like dtrace' foldstacks --from perf-script in
	printf '%s\n' 'app 12345' 'app 12345' >in
	run 0 foldstacks --from perf-script in
	expect stdout <<<'app 2'
}

# shellcheck disable=SC2016
test_repeated_frame_lines() {
	local f='    m`f+0x1' g='    m`g+0x2' chain='    a->b'
	printf '%s\n' '' "$f" "$g" '  1' "$f" "$g" '  2' "$g" "$f" "$chain" '  4' "$f" "${g}0" "$chain" '  8' >in
	run 0 foldstacks --includeoffset in
	printf '%s\n' 'a;b_[i];m`f+0x1;m`g 4' 'a;b_[i];m`g+0x20;m`f 8' 'm`g+0x2;m`f 3' | expect stdout
	printf '%s\n' "$f" "$g" 'not a frame' >>in
	refuses 'in:18: neither' foldstacks in
}

run_tests
