#!/bin/bash
# Another machine's programs, in FOREIGN and run by EMULATOR, against those on PATH.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

foreign() {
	# shellcheck disable=SC2086
	$EMULATOR "$FOREIGN/$1" "${@:2}"
}

# same PROGRAM ARGUMENT...: both builds print the same bytes.
same() {
	"$@" >native.out
	foreign "$@" >foreign.out
	[[ -s native.out ]]
	cmp native.out foreign.out
}

many_stacks() {
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 30000; i++) {
			for (depth = int(rand() * 12); depth > 0; depth--)
				printf "größe<%d>::f;", rand() * rand() * 300
			printf "leaf%d %d\n", rand() * 50, 1 + rand() * 1e9
		}
	}' >many.folded
}

test_the_builds_are_for_different_machines() {
	[[ $(readelf -h "$FOREIGN/csgquery" | grep Machine) != "$(readelf -h "$(command -v csgquery)" | grep Machine)" ]]
}

test_graphs_have_the_same_bytes_and_open_on_the_other() {
	local input
	many_stacks
	for input in many.folded "$TESTS"/data/{small.pb,first_lines.pb,trace.json,scopes.log,version1.csg}; do
		same pprof2csg "$input"
		mv native.out native.csg
		mv foreign.out foreign.csg
		run 0 csgquery check foreign.csg
		run 0 foreign csgquery check native.csg
		same csgquery tree native.csg
	done
}

test_compressed_graphs_open_on_the_other() {
	many_stacks
	pprof2csg --scale 0.37 --prune 0.01 -o native.csg.zst many.folded
	foreign pprof2csg --scale 0.37 --prune 0.01 -o foreign.csg.zst many.folded
	cmp native.csg.zst foreign.csg.zst
	same csgquery top foreign.csg.zst
}

test_reports_are_the_same() {
	many_stacks
	same foldstacks many.folded
	same flamesvg many.folded
	same spanstat --columns all "$TESTS/data/trace.json"
	same benchstat -intervals -format json "$TESTS/data/hyperfine.json"
}

run_tests
