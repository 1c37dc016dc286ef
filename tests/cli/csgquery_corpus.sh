#!/bin/bash
# csgquery's filters and calls on real profiles, against pprof.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# load NAME UNIT: makes the graph g, and the command $pprof for the same profile.
load() {
	need_corpus
	command -v go >/dev/null || skip "go is not on PATH"
	profile=$CORPUS/pprof/$1.pb.gz
	pprof2csg -o g "$profile"
	pprof=("$(go tool -n pprof)" -symbolize=none -nodecount=0 -nodefraction=0 -edgefraction=0 "-unit=$2")
}

# same_top OPTION...: options that both programs take.
same_top() {
	"${pprof[@]}" -top "$@" "$profile" 2>/dev/null |
		sed -nE 's/ \((partial-)?inline\)$//; s/^ *([0-9]+)[a-zA-Z]* +\S+% +\S+% +([0-9]+)[a-zA-Z]* +\S+% +/\1\t\2\t/p' |
		grep -v $'^0\t0\t' | sort >want
	[[ -s want ]] || fail "pprof has no rows for $*"
	csgquery top --format tsv -n 0 "$@" g | sort | diff want -
}

test_filters_give_the_values_of_pprof() {
	load go-cpu-compiler ns
	same_top --focus=mallocgc
	same_top --ignore='ssa\.Compile|gcBgMarkWorker'
	same_top --hide='^runtime\.'
	same_top --focus='regalloc\.go' --ignore=growslice --hide='maps|Func'
	load go-allocs B
	same_top --hide='^(main|runtime)\.'
	load gperftools-cxx-cpu ns
	same_top --hide='libc'
}

# pprof gives a file several rows, whose flat values add up though their cum values do not.
test_files_have_the_flat_values_of_pprof() {
	load go-cpu-compiler ns
	"${pprof[@]}" -top -files "$profile" 2>/dev/null |
		awk '$1 ~ /^[0-9]+ns$/ { sum[$6] += $1 } END { for (f in sum) printf "%.0f\t%s\n", sum[f], f }' |
		sort >want
	csgquery top --by file --format tsv -n 0 g | grep -v ^0 | cut -f 1,3 | sort | diff want -
}

test_callers_and_callees_are_the_edges_of_pprof() {
	load go-cpu-compiler ns
	"${pprof[@]}" -peek '^runtime\.mallocgc$' "$profile" 2>/dev/null |
		awk '/\| runtime.mallocgc$/ { side = "callees" }
			$3 == "|" { print $1 + 0 "\t" $4 > (side ? side : "callers") }' CONVFMT=%.0f
	for verb in callers callees; do
		csgquery $verb --no-lines -n 0 --format tsv g runtime.mallocgc | sed 1d | cut -f 2,4 |
			sort | diff <(sort $verb) -
	done
}

test_every_printed_path_is_hot() {
	need_corpus
	for profile in "$CORPUS"/pprof/*.pb*; do
		pprof2csg -o g "$profile"
		[[ -n $(csgquery top --format tsv g) ]] || continue
		csgquery paths --format tsv -n 2000 g | cut -f 2 >listed
		run 0 csgquery path --exact g <listed
		expect_no_match stdout '^cold'
		expect_empty stderr
	done
}

run_tests
