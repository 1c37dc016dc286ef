#!/bin/bash
# Real pprof profiles against what pprof reports of them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_every_profile_gives_the_values_of_pprof() {
	local expected profile header='^# type=(.*) unit=(.*) index=[0-9]+ total=([0-9]+)$'
	need_corpus
	for expected in "$CORPUS"/pprof/*.top.tsv; do
		profile=$(compgen -G "${expected%.top.tsv}.pb*")
		echo "$profile"
		pprof2csg -o g "$profile"
		run 0 csgquery top --format tsv -n 0 --sort name g
		# The expected names are not escaped.
		sed -e 1d -e 's/\\/\\\\/g' -e 's/\t/\\t/3g' "$expected" | expect stdout
		[[ $(head -n 1 "$expected") =~ $header ]] || fail "no header"
		expect_equal "$(csgquery info --format tsv g | grep ^default_column | cut -f 2,3)" \
			"${BASH_REMATCH[3]}"$'\t'"${BASH_REMATCH[1]}/${BASH_REMATCH[2]}"
		pprof2csg g | cmp - g
		# Each printed name is a path whose weight is its total.
		cut -f 3 stdout | csgquery path g | cut -f 2 | diff - <(cut -f 2 stdout)
	done
}

test_a_call_is_hot_in_one_context_and_cold_in_another() {
	need_corpus
	pprof2csg -o g "$CORPUS/pprof/go-cpu-proposal-example.pb.gz"
	run 0 csgquery path g 'AddVectorHead:15 -> scalarOp:25 -> scalarAdd'
	expect_match stdout $'^hot\t150000000\t'
	run 0 csgquery path g 'SubVectorHead -> scalarOp:27 -> scalarSub'
	run 1 csgquery path g 'AddVectorHead:15 -> scalarOp:27 -> scalarSub'
	expect_empty stderr
	run 1 csgquery path g 'SubVectorHead -> scalarOp:25 -> scalarAdd'
	expect_empty stderr
}

test_a_cut_profile_is_refused() {
	local profile
	need_corpus
	for profile in "$CORPUS"/pprof/*.pb.gz; do
		head -c $(($(stat -c %s "$profile") * 2 / 3)) "$profile" >short
		refuses 'short: offset [0-9]+: .*cut short' pprof2csg -o g short
		[[ ! -e g ]] || fail "$profile left an output"
	done
}

run_tests
