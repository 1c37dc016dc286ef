#!/bin/bash
# foldstacks on the corpus of perf script text, beside stackcollapse-perf.pl and inferno.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# The deliberate differences from the peers, or from inferno where they disagree. Turns the peer's
# output for the case $1 into ours.
differences() {
	case $1 in
	cpp-stacks-std-function)
		# Both cut operator() at its own parentheses.
		sed -E 's/::operator([; ])/::operator()\1/g'
		;;
	empty-line | weird-stack-line)
		# Once the malformed line is skipped, a sample has no frames. It still took time.
		cat - <(echo 'inline-counter 250000')
		;;
	perf-vertx-stacks-01)
		# perf printed no symbol at all for two addresses in libc. inferno names the frame " ".
		sed 's/;  3$/;[libc-2.15.so] 3/'
		;;
	*) cat ;;
	esac | sort
}

test_outputs_of_the_peers() {
	need_corpus
	local expected name flag count=0
	for expected in "$CORPUS"/perf-script/expected/*; do
		IFS=. read -r name flag _ <<<"${expected##*/}"
		[[ $expected != *.flamegraph.* && $name != no-events ]] || continue
		local options=("--$flag")
		[[ $flag != default ]] || options=()
		[[ $name != *-line ]] || options+=(--skip-bad)
		run 0 foldstacks "${options[@]}" "$CORPUS/perf-script/$name".txt*
		if [[ $name.$flag == perf-vertx-stacks-01.addrs ]]; then
			# Those two addresses are told apart here.
			sed -i '/<7f1e2215d0c0>/d; s/ <7f1e2215d058>] 2$/] 3/' stdout
		fi
		zstd -dcf "$expected" | differences "$name" | expect stdout
		count=$((count + 1))
	done
	((count > 60)) || fail "only $count cases"
}

test_edge_cases_with_either_line_end() {
	need_corpus
	local text
	for text in "$CORPUS"/perf-script-edge/*.txt; do
		run 0 foldstacks "$text"
		expect stdout <"${text%.txt}.folded"
		sed 's/$/\r/' "$text" | run 0 foldstacks
		expect stdout <"${text%.txt}.folded"
	done
}

test_spinel() {
	need_corpus
	local kind
	for kind in fp dwarf; do
		run 0 foldstacks "$CORPUS/spinel/perf-$kind.txt.zst"
		expect stdout <"$CORPUS/spinel/perf-$kind.folded"
	done
}

test_malformed_lines() {
	need_corpus
	refuses 'empty-line.txt:6: .*--skip-bad' foldstacks "$CORPUS/perf-script/empty-line.txt"
	refuses 'line.txt:5: .*WEIRD' foldstacks "$CORPUS/perf-script/weird-stack-line.txt"
	run 0 foldstacks --skip-bad "$CORPUS/perf-script/weird-stack-line.txt"
	expect_match stderr 'skipped 1 malformed line'
}

test_no_events_says_why() {
	need_corpus
	foldstacks "$CORPUS/perf-script/no-events.txt" >stdout 2>stderr || true
	expect_empty stdout
	expect_match stderr 'empty'
}

test_mixed_events() {
	need_corpus
	local text=$CORPUS/perf-script/perf-cycles-instructions-01.txt
	run 0 foldstacks --event-filter cycles "$text"
	expect_equal "$(awk '{ sum += $NF } END { print sum }' stdout)" "$(grep -c '[0-9]: *cycles: ' "$text")"
	refuses 'instructions.*cycles|cycles.*instructions' foldstacks --event-filter faults "$text"
}

run_tests
