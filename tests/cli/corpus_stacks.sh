#!/usr/bin/env bash
# The stacks of profilers other than perf, against what the flame graph tools make of them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# The deliberate differences from the peers, as edits to our output.
as_the_peer_has_it() {
	case $1 in
	dtrace-stack-ustack)
		# inferno cuts a demangled name at its last "<", so that different methods become one frame.
		# shellcheck disable=SC2016 # The backquotes are DTrace's.
		sed -E 's/(`<?tokio[^;`]*::[^;`]*)<[^;<]*(;| [0-9]+$)/\1\2/g'
		;;
	sample-basic)
		# Where call sites give the same stack, inferno keeps the last count. We add them.
		sed -E 's/(__open) (14|8)$/\1 2/'
		;;
	*) cat ;;
	esac
}

test_other_stacks() {
	need_corpus
	local expected name flag cases=0
	for expected in "$CORPUS"/other-stacks/*.folded*; do
		IFS=. read -r name flag _ <<<"${expected##*/}"
		[[ $name != xctrace-* ]] || continue
		local flags=("--$flag")
		[[ $flag != default ]] || flags=()
		zstd -dcf "$CORPUS/other-stacks/$name".txt* >in
		run 0 foldstacks "${flags[@]}" in
		as_the_peer_has_it "$name" <stdout | sort >ours
		zstd -dcf "$expected" | sort | expect ours
		sed 's/$/\r/' in | foldstacks "${flags[@]}" | expect stdout
		cases=$((cases + 1))
	done
	((cases >= 10)) || fail "only $cases cases"
}

test_sample_loses_nothing() {
	need_corpus
	local report=$CORPUS/other-stacks/sample-basic.txt
	run 0 foldstacks --keep-waiting "$report"
	expect_equal "$(awk '{ sum += $NF } END { print sum }' stdout)" \
		"$(awk '$2 ~ /^Thread_/ { sum += $1 } END { print sum }' "$report")"
	pprof2csg -o graph "$report"
	foldstacks graph | expect stdout
}

# flamegraph.pl takes the byte rows for stacks, and inferno skips them. Here they are a column.
test_spinel_reports() {
	need_corpus
	local report
	for report in "$CORPUS"/spinel/alloc{,-sites}.txt; do
		run 0 foldstacks "$report"
		grep '^alloc;' "$report" | sort | expect stdout
		pprof2csg -o graph "$report"
		run 0 foldstacks --weight bytes graph
		sed -n 's/^# bytes /alloc;/p' "$report" | sort | expect stdout
	done
}

run_tests
