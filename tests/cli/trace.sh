#!/usr/bin/env bash
# Chrome trace events, by hand and from real writers.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# folds EVENT...: the array of them, in that order and reversed, gives the stacks on stdin.
folds() {
	cat >want
	printf '%s\n' "$@" | jq -s . >forward.json
	printf '%s\n' "$@" | jq -cs '{other: {ph: [1]}, traceEvents: reverse}' >backward.json
	for trace in forward.json backward.json; do
		run 0 foldstacks $trace
		expect stdout <want
		expect_empty stderr
	done
}

# event PHASE NAME TS [MEMBERS]
event() {
	echo "{\"ph\":\"$1\",\"name\":\"$2\",\"ts\":$3${4:+,$4}}"
}

x() {
	event X "$1" "$2" "\"dur\":$3${4:+,$4}"
}

test_complete_and_paired_events_nest_together() {
	folds "$(x all -5 105)" "$(event B pair 10)" "$(x leaf 10.25 1.5e1)" '{"ph":"E","ts":50}' \
		"$(x next 50 10)" "$(event i instant 3)" "$(event C counter 4)" '{}' <<-EOF
			all 55000
			all;next 10000
			all;pair 25000
			all;pair;leaf 15000
		EOF
}

test_threads_have_names_and_ids_of_either_type() {
	folds "$(x a 0 1 '"pid":1,"tid":2')" "$(x b 0 2 '"pid":"1","tid":"3"')" \
		"$(x c '"0"' '"3"' '"pid":"gpu","tid":"stream"')" \
		"$(event M thread_name 0 '"pid":1,"tid":3,"args":{"name":"worker"}')" \
		"$(event M process_name 0 '"pid":1,"args":{"name":"app"}')" <<-EOF
			app;a 1000
			stream;c 3000
			worker;b 2000
		EOF
}

test_rounding_counts_no_time_twice() {
	folds "$(x a 0 10)" "$(x child 5 6)" "$(x b 20 10)" "$(x sibling 29 11)" <<-EOF
		a 5000
		a;child 5000
		b 10000
		sibling 10000
	EOF
}

test_async_events_nest_by_category_and_id() {
	local one='"cat":"net","id":1' two='"cat":"net","id":"0x2"' own='"cat":"db","id2":{"local":1}'
	folds "$(event b get 0 "$one")" "$(event b dns 1 "$one")" "$(event e dns 3 "$one")" \
		"$(event b late 8 "$one")" "$(event e get 10 "$one,\"pid\":7")" "$(event e late 15 "$one")" \
		"$(event S old 2 "$two")" "$(event F old 6 "$two")" \
		"$(event b q 0 "$own,\"pid\":1")" "$(event b q 1 "$own,\"pid\":2")" \
		"$(event e q 4 "$own,\"pid\":1")" "$(event e q 6 "$own,\"pid\":2")" <<-EOF
			db;[async];q 9000
			net;[async];get 8000
			net;[async];get;dns 2000
			net;[async];late 7000
			net;[async];old 4000
		EOF
}

test_a_header_ends_the_declaration_that_it_crosses() {
	local source='"cat":"Source","id":0'
	folds "$(x Frontend 0 100)" "$(x Parse 10 20)" "$(x Last 50 30)" \
		"$(event b Source 20 "$source")" "$(event e Source 60 "$source")" \
		"$(x 'Total Source' 0 40 '"tid":1,"args":{"count":1,"avg ms":0}')" <<-EOF
			Frontend 50000
			Frontend;Parse 10000
			Frontend;Source 30000
			Frontend;Source;Last 10000
		EOF
}

test_pairs_with_equal_times_keep_their_order() {
	printf '%s\n' "$(event B a 0)" "$(event B b 0)" "$(event E b 5)" "$(event E a 5)" | jq -s . >t.json
	run 0 foldstacks t.json
	expect_match stdout '^a;b 5000$'
}

test_only_the_bare_array_may_lack_its_end() {
	for ending in '' ',' $',\r\n'; do
		printf '[%s%s' "$(x a 0 1)" "$ending" >t.json
		expect_equal "$(foldstacks t.json)" 'a 1000'
	done
	printf '{"traceEvents":[\n%s' "$(x a 0 1)" >t.json
	refuses 't.json:2: the trace is cut off' foldstacks t.json
}

test_traces_may_follow_each_other() {
	expect_equal "$(printf '[%s]' "$(x a 0 5)" "$(x a 2 5)" | foldstacks)" 'a 10000'
}

# saves MESSAGE STACKS TEXT: TEXT on line 3 is refused, and --skip-bad gives the stacks.
saves() {
	printf '[\n%s,\n%s' "$(x a 0 10)" "$3" >t.json
	refuses "t.json:3: .*$1" foldstacks t.json
	run 0 foldstacks --skip-bad t.json
	expect_equal "$(xargs <stdout)" "$2"
	expect_match stderr 't.json:3: '
}

test_damage_is_refused_unless_the_rest_is_asked_for() {
	saves 'cut off' 'a 10000' '{"ph":"X","na'
	saves 'bad JSON' 'a 10000' '{"ph" "X"}]'
	saves "event 2 \('b'\) never ends" 'a 4000 a;b 6000' "$(event B b 4)]"
	saves 'never ends' 'a 4000 a;b 6000' "$(event X b 4)]"
	saves 'never ends' 'a 4000 a;Source 6000' "$(event b Source 4 '"cat":"Source","id":0')]"
	saves 'not open' 'a 10000' "$(event E b 4)]"
	saves 'ends after the scope around it' 'a 4000 a;b 6000' "$(x b 4 20)]"
	saves '"ts"' 'a 10000' "$(x b 1e30 1)]"
	saves '"dur"' 'a 10000' "$(x b 1 -2)]"
	saves '"ph"' 'a 10000' '{"name":"b"}]'
}

test_async_scopes_with_no_end_are_left_out_and_counted() {
	local id='"id":1'
	printf '%s\n' "$(event b promise 0 "$id")" "$(event b call 1 "$id")" "$(event e call 3 "$id")" \
		"$(event b call 5 "$id")" "$(event e call 9 "$id")" "$(event S old 9 '"id":2')" | jq -s . >t.json
	run 0 foldstacks t.json
	expect stdout <<<'[async];call 6000'
	expect_match stderr "left out 2 asynchronous scopes with no end, such as 'promise'"
	run 0 foldstacks --skip-bad t.json
	expect_match stdout '^\[async\];promise 3000$'
}

test_node() {
	command -v node >/dev/null || skip "no node"
	run 0 node --trace-events-enabled -e 'Promise.resolve().then(() => setTimeout(() => {}, 1))'
	run 0 foldstacks node_trace.1.log
	expect_match stdout ';Timeout;Timeout_CALLBACK [1-9]'
}

test_benchmark_results_are_no_traces() {
	for name in hyperfine google-benchmark benchmarkdotnet; do
		refuses 'none of the known formats' foldstacks "$TESTS/data/$name.json"
	done
}

# compare_totals CLANG EXEMPT HEADER...: clang sums in nanoseconds what its events give in whole
# microseconds, so each call may differ by one.
compare_totals() {
	printf '#include <%s.h>\n' "${@:3}" >t.c
	echo 'int g(int); int f(int n) { while (n--) g(n % INT_MAX); return n; }' >>t.c
	"$1" -O2 -c t.c -ftime-trace -ftime-trace-granularity=0
	jq -r '.traceEvents[] | select(.name | startswith("Total ")) |
		[.name[6:], .dur, .args.count] | @tsv' t.json >totals
	run 0 foldstacks t.json
	expect_empty stderr
	awk -F '\t' -v exempt="$2" '
		NR == FNR { want[$1] = $2; calls[$1] = $3; next }
		{
			ns = $0; sub(/.* /, "", ns); sub(/ [0-9]+$/, ""); whole += ns
			split("", seen)
			for (i = split($0, frames, ";"); i > 1; i--)
				if (!seen[frames[i]]++) got[frames[i]] += ns / 1000
		}
		END {
			got["the whole"] = whole / 1000; want["the whole"] = want["ExecuteCompiler"]
			for (name in want) {
				gap = got[name] - want[name]
				if (name !~ exempt && gap ^ 2 > (calls[name] + 1) ^ 2)
					print name, got[name], "is not", want[name]
			}
			if (length(want) < 50 || !got["Source"]) print "too few totals"
		}' totals stdout >differences
	expect_empty differences
}

agrees_with_totals_of() {
	command -v "$1" >/dev/null || skip "no $1"
	compare_totals "$1" '^$' limits
	# Newer versions leave out of their totals a header and a declaration that cross.
	compare_totals "$1" '^(Parse|Source)' limits stdio stdlib pthread
}

test_totals_agree_with_clang() { agrees_with_totals_of "$CLANG"; }
test_totals_agree_with_clang_14() { agrees_with_totals_of clang-14; }

test_cmake() {
	command -v cmake >/dev/null || skip "no cmake"
	printf 'project(p NONE)\nfunction(outer)\nexecute_process(COMMAND true)\nendfunction()\nouter()\n' >CMakeLists.txt
	run 0 cmake -B out --profiling-format=google-trace --profiling-output=t.json
	run 0 foldstacks t.json
	expect_match stdout '(^|;)outer;execute_process [1-9]'
}

run_tests
