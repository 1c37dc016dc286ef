#!/bin/bash
# libcsgprobe, as installed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/installed.sh
. "$TESTS/installed.sh" libcsgprobe

export EVOBENCH_LOG=log
example=$TESTS/../examples/probes/words.c

probed() {
	if [[ ! -x $SHARED/probed ]]; then
		client static "$c_compiler" -O1 -g -D_GNU_SOURCE -I "$TESTS/../lib" -o client \
			"$TESTS/programs/probed.c"
		mv client "$SHARED/probed"
	fi
	timeout 60 "$SHARED/probed" "$@"
}

# Fails unless each thread's lines nest and its clocks never go back, and a reader takes the log.
expect_whole_log() {
	jq -r 'to_entries[] | [.key, (.value | .tid, .pn, (.r, .u, .s | .sec, .nsec // .usec))] | @tsv' log |
		awk -F '\t' 'function need(ok) { if (!ok) { print "line " NR ": " $0; exit bad = 1 } }
		NR <= 3 { need($1 == (NR == 1 ? "Start" : NR == 2 ? "Metadata" : "TStart")) }
		NR <= 2 { next }
		{ need(last != "TEnd"); last = $1 }
		$1 ~ /^(TS|TE|T|KeyValue)$/ { need(depth[$2] > 0) }
		$1 ~ /^T/ { for (i = 4; i < 10; i += 2) {
			now = sprintf("%012d %09d", $i, $(i + 1)); need(now >= was[$2, i]); was[$2, i] = now } }
		$1 ~ /^T(S|Start|ThreadStart)$/ { sub(/Start/, "End", $1); sub(/^TS$/, "TE", $1)
			open[$2, ++depth[$2]] = $1 " " $3; total++; next }
		$1 ~ /^T(E|End|ThreadEnd)$/ { need(open[$2, depth[$2]--] == $1 " " $3); total-- }
		END { if (!bad) need(last == "TEnd" && total == 0) }' >&2 || fail "the log is not whole"
	spanstat log >/dev/null
}

expect_count() {
	expect_equal "$(grep -cF -- "$2" log)" "$1"
}

# The scopes and points of the log, in order.
outline() {
	jq -r 'to_entries[] | select(.value.pn // "-" | . != "-") | "\(.key) \(.value.pn)"' log | paste -sd ,
}

test_the_example_logs_each_kind_of_probe() {
	local linkage
	seq 10000 >text
	for linkage in shared static; do
		client $linkage "$c_compiler" -std=c99 -o client "$example"
		run 1 ./client text missing
		expect stdout <<<'10000 text'
		expect_whole_log
		jq -r 'to_entries[] | .key + " " + (.value | [.pn, .n, .k, .v | values] | join(" "))' log |
			tail -n +3 >got
		printf '%s\n' 'TStart - 1' 'TThreadStart - 1' 'TS words|file 1' 'KeyValue path text' \
			'TS words|block 10' 'TE words|block 0' 'TS words|block 10' 'TE words|block 0' \
			'TE words|file 0' 'TS words|file 1' 'KeyValue path missing' 'T words|missing 1' \
			'TE words|file 0' 'TThreadEnd - 0' 'TEnd - 1' | expect got
	done
}

test_only_its_own_names_and_libc() {
	[[ -z ${SANITIZE:-} ]] || skip "sanitizers add their own"
	installed
	nm -gj --defined-only "$libdir/libcsgprobe.a" | xargs >names
	echo csg_probe_{begin,end,finish,key_value,on,point} | expect names
	objdump -p "$libdir/libcsgprobe.so" | awk '/NEEDED/ && !/libc\.so|ld-linux/' >needed
	expect_empty needed
}

test_compiled_out_probes_leave_no_code() {
	grep -vE '^\s*CSG_|csgprobe.h' "$example" | sed 's/CSG_PROBES_FINISH()/0/' >plain.c
	"$c_compiler" -O2 -c plain.c
	"$c_compiler" -O2 -Wall -Wextra -Wpedantic -Werror -DCSG_NO_PROBES -I "$TESTS/../lib/probe" -c "$example"
	objdump -drs plain.o | tail -n +3 >plain.txt
	objdump -drs words.o | tail -n +3 | expect plain.txt
}

test_off_without_a_log() {
	EVOBENCH_LOG='' run 0 probed many
	expect_empty stderr
	unset EVOBENCH_LOG
	run 0 probed many
	[[ ! -e log ]]
}

test_times_are_the_time_of_day() {
	local before=$EPOCHSECONDS
	run 0 probed sleep
	jq -es --argjson before "$before" 'map((.TS // .TE // empty) | .r.sec - $before + .r.nsec / 1e9) |
		.[0] >= -1 and .[1] < 100 and .[1] - .[0] >= 0.02' log
}

test_text_is_escaped() {
	local controls long bad=$'\xef\xbf\xbd'
	controls=$(printf '%b' "$(printf '\\x%02x' {1..31} 127)")
	long=$(printf '\1%.0s' {1..70000})
	run 0 probed text $'"\\ \xc3\xb6\xe2\x82\xac\xf0\x9f\x98\x80' "$controls" "$long" \
		$'a\xffb\xc0\x80c\xed\xa0\x80d\xe2\x82'
	expect_whole_log
	iconv -f UTF-8 -t UTF-16 log >/dev/null
	expect_no_match log '[[:cntrl:]]'
	expect_count 2 $'"pn":"t|main \\"\xc3\xb6\\""'
	jq -r '.KeyValue.v // empty' log >got
	printf '%s\n' $'"\\ \xc3\xb6\xe2\x82\xac\xf0\x9f\x98\x80' "$controls" "$long" \
		"a${bad}b$bad${bad}c$bad$bad${bad}d$bad$bad" '' | expect got
}

test_threads_lose_nothing_and_count_for_themselves() {
	run 0 probed threads
	expect_whole_log
	expect_count 4000 '{"TS":{"pn":"t|many"'
	expect_count 16 '"n":300,'
	expect_count 5 TThreadEnd
}

test_exit_ends_running_threads_and_open_scopes() {
	for _ in {1..5}; do
		run 0 probed exit
		expect_whole_log
		expect_count 3 '{"TE":{"pn":"t|spin"'
		expect_count 5 TThreadEnd
	done
}

test_children_of_fork_log_nothing() {
	run 0 probed fork
	expect_empty stderr
	expect_whole_log
	expect_count 20 't|fork'
	expect_count 0 't|many'
}

test_longjmp_leaves_scopes_to_the_one_around_them() {
	run 0 probed jump
	outline >got
	expect_match got ',TS t\|outer,TS t\|inner,TE t\|inner,TE t\|outer,T t\|after,'
}

test_probes_in_signal_handlers_do_no_harm() {
	run 0 probed signals
	expect_whole_log
	expect_count 2000 't|many'
}

test_a_second_writer_leaves_the_log_alone() {
	run 0 probed second "$SHARED/probed" threads
	expect stderr <<<'csgprobe: log: another process is writing it; this process is not logged'
	expect_whole_log
	expect_count 4000 't|many'
}

test_failures_are_reported_once_and_the_program_goes_on() {
	EVOBENCH_LOG=/dev/full run 3 probed many
	expect stderr <<<'csgprobe: /dev/full: No space left on device; the log is incomplete'
	EVOBENCH_LOG=no/log run 3 probed many
	expect stderr <<<'csgprobe: no/log: No such file or directory; this process is not logged'
	mkfifo pipe
	head -c 1 pipe >/dev/null &
	EVOBENCH_LOG=pipe run 3 probed many
	expect_match stderr 'Broken pipe'
	(ulimit -f 200 && run 3 probed threads)
	expect stderr <<<'csgprobe: log: File too large; the log is incomplete'
	jq empty log
	expect_count 0 TEnd
	run 2 spanstat log
}

test_a_reused_descriptor_is_not_written_to() {
	run 3 probed reuse
	expect_match stderr 'closed its descriptor'
	expect_empty data
}

test_cxx_exceptions_and_globals() {
	local linkage
	for linkage in shared static; do
		client $linkage "${cxx_compiler[@]}" -std=c++11 -o client "$TESTS/programs/probed.cc"
		run 0 ./client
		expect_whole_log
		expect_equal "$(outline | sed 's/t|//g')" \
			'TS construct,TE construct,TS try,TS throw,TE throw,TE try,T caught,TS destroy,TE destroy'
	done
}

run_tests
