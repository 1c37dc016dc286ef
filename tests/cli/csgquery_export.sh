#!/bin/bash
# csgquery export and check.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Every function's self and total weight in every column.
all_values() {
	local column count
	count=$(csgquery info --format tsv "$1" | grep -cE '^(default_)?column')
	for ((column = 0; column < count; column++)); do
		csgquery top --format tsv -n 0 --sort name --column $column "$1"
	done
}

test_pprof_gives_the_same_graph_back() {
	pprof2csg -o g "$TESTS/data/small.pb"
	run 0 csgquery export --format pprof -o out.pb.gz g
	expect_empty stdout
	gzip -t out.pb.gz
	csgquery export g | cmp - out.pb.gz
	pprof2csg out.pb.gz | cmp - g
}

test_a_large_pprof_is_the_same_on_any_number_of_cpus() {
	awk 'BEGIN { for (i = 0; i < 60000; i++) printf "main;f%d;g%d %d\n", i % 300, i, i + 1 }' |
		pprof2csg -o g
	csgquery export -o out g
	(($(gzip -dc out | wc -c) > 2 << 20)) || fail "too small for several gzip members"
	taskset -c "$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)" \
		csgquery export g | cmp - out
	pprof2csg out | cmp - g
}

test_folded_stacks() {
	printf 'a;b 2\na 1\na;b 3\nc d;e 7\n' | pprof2csg -o g
	run 0 csgquery export --format folded g
	printf 'a 1\na;b 5\nc d;e 7\n' | expect stdout
	pprof2csg -o g "$TESTS/data/small.pb"
	csgquery export --format folded --column a g >counts
	foldstacks --weight a g | expect counts
	csgquery export --column a g | foldstacks | expect counts
}

test_preprofile_reads_the_last_two_locations() {
	pprof2csg -o g "$TESTS/data/first_lines.pb"
	run 0 csgquery export --format preprofile g
	printf '%s\n' 'GO PREPROFILE V1' leaf inlined '-1 30' mid leaf '5 30' mid mid '5 5' | expect stdout
}

test_export_refusals() {
	echo 'a;b 2' | pprof2csg -o g
	refuses 'first lines of functions' csgquery export --format preprofile -o out g
	[[ ! -e out ]]
	refuses 'pprof.*folded.*preprofile' csgquery export --format json g
	refuses 'cannot create' csgquery export -o missing/out g
}

test_corpus_keeps_every_value_through_pprof() {
	local profile
	need_corpus
	for profile in "$CORPUS"/pprof/*.pb*; do
		echo "$profile"
		pprof2csg -o first "$profile"
		run 0 csgquery check first
		csgquery export first | pprof2csg -o second
		all_values first >values
		all_values second | expect values
		csgquery export second | pprof2csg | cmp - second
		csgquery export --format folded first | cmp - <(foldstacks -q "$profile")
	done
}

test_corpus_gives_the_preprofiles_of_go() {
	local expected
	need_corpus
	for expected in "$CORPUS"/pprof/*.preprofile; do
		# Go ignores drop_frames.
		[[ $expected != */variant-drop-frames.* ]] || continue
		echo "$expected"
		pprof2csg -o g "${expected%.preprofile}".pb*
		run 0 csgquery export --format preprofile g
		cmp "$expected" stdout
	done
	pprof2csg -o g "$CORPUS/pprof/go-heap.pb.gz"
	refuses 'Go needs a CPU profile' csgquery export --format preprofile g
}

test_go_accepts_the_exports() {
	local profile=$CORPUS/pprof/go-cpu-proposal-example.pb.gz
	need_corpus
	command -v go >/dev/null || skip "go is not installed"
	pprof2csg -o g "$profile"
	csgquery export -o pprof g
	csgquery export --format preprofile -o preprofile g
	go tool preprofile -i pprof | expect preprofile
	go tool pprof -top pprof | grep % >top
	go tool pprof -top "$profile" | grep % | expect top
	printf 'package p\nfunc F() {}\n' >p.go
	go build -pgo="$PWD/pprof" p.go
	go build -gcflags=-pgoprofile="$PWD/preprofile" p.go
}

test_check_passes_a_sound_graph() {
	run 0 csgquery check --format tsv "$TESTS/data/version1.csg"
	printf '%s\tok\t\n' checksums chunks strings modules functions frames tree stacks index \
		columns use | expect stdout
	gzip <"$TESTS/data/version1.csg" | run 0 csgquery check -
	expect_match stdout '^tree +ok'
}

test_check_finds_damage() {
	pprof2csg -o g "$TESTS/data/small.pb"
	head -c -9 g >short
	run 1 csgquery check short
	expect_match stdout '^checksums +bad +.*cut short'
	printf '\377' | dd of=g bs=1 seek=230 conv=notrunc status=none
	run 1 csgquery check --format json g
	jq -e '.[-1] | .result == "bad" and (.detail | test("fails its checksum"))' stdout
	run 1 csgquery check "$TESTS/data/small.pb"
	expect_match stdout 'not a graph'
	refuses 'No such file' csgquery check missing
}

run_tests
