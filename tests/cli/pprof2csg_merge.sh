#!/bin/bash
# pprof2csg: lists, labels, bare addresses, scaling, pruning, and merging in parts.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Protobuf, as escapes for printf %b.
varint() {
	local n=$1
	for (( ; n > 127; n >>= 7)); do printf '\\x%02x' $((n & 127 | 128)); done
	printf '\\x%02x' "$n"
}

# numbers VALUE...: fields 1, 2 and so on.
numbers() {
	local i
	for ((i = 1; i <= $#; i++)); do varint $((i << 3)) && varint "${!i}"; done
}

# field NUMBER ESCAPES
field() {
	varint $(($1 << 3 | 2))
	varint "$(printf %b "$2" | wc -c)"
	printf %s "$2"
}

# pprof FIELDS STRING...: a profile that counts samples. The strings are numbered from 3.
pprof() {
	local text
	printf %b "$(field 1 "$(numbers 1 2)")$1"
	for text in '' samples count "${@:2}"; do printf %b "$(field 6 "$text")"; done
}

labelled() {
	local fields
	fields=$(
		field 5 "$(numbers 1 3)"
		field 4 "$(numbers 1)$(field 4 "$(numbers 1)")"
		field 2 "$(numbers 1 1)$(field 3 "$(numbers 4 5)")"
		field 2 "$(numbers 1 2)$(field 3 "$(numbers 4 6)")$(field 3 "$(numbers 7 0 64)")"
		field 2 "$(numbers 1 4)"
	)
	pprof "$fields" f user ann anna size
}

# addressed PATH BUILD_ID OFFSET: one sample at that offset of a file.
addressed() {
	pprof "$(
		field 3 "$(numbers 1 $((1 << 32)) $((2 << 32)) 0 3 4)"
		field 4 "$(numbers 1 1 $(((1 << 32) + $3)))"
		field 2 "$(numbers 1 5)"
	)" "$1" "$2"
}

# folded ARGUMENT...: the stacks of what pprof2csg makes, on one line.
folded() {
	pprof2csg "$@" 2>stderr | foldstacks | paste -sd '|'
}

# Writes the files in1 to inCOUNT.
random_inputs() {
	awk -v count="$1" 'BEGIN { srand(1); for (f = 1; f <= count; f++) for (s = 0; s < 30; s++) {
		stack = "main"
		for (d = int(rand() * 5); d > 0; d--) stack = stack ";f" int(rand() * 3)
		print stack, 1 + int(rand() * 9) >"in" f } }'
}

test_lists_give_the_graph_of_their_files() {
	local names=(plain 'a b' ./-)
	echo 'a 1' >plain
	echo 'b 2' >'a b'
	echo 'c 3' >./-
	pprof2csg -o want "${names[@]}"
	printf '%s\n' "${names[@]}" | pprof2csg -T - | cmp - want
	printf '\357\273\277plain\r\n\r\n \r\na b\r\n-' | pprof2csg --files-from - | cmp - want
	mv 'a b' $'a\nb'
	printf 'a\nb\0\0-' >list
	pprof2csg -T list plain | cmp - want
	refuses 'names no file' pprof2csg -T /dev/null
	refuses 'absent: cannot open' pprof2csg -T - <<<$'plain\nabsent'
	refuses 'stdin:1: not the name' pprof2csg -T - <<<"$(printf %05000d 0)"
}

test_labels_choose_samples_and_become_roots() {
	labelled >in
	expect_equal "$(folded --label user=ann in)" 'f 1'
	expect_match stderr 'left out 2 of 3 '
	expect_equal "$(folded --label user in)" 'f 3'
	expect_equal "$(folded --label 'user=ann.*' --label size=64 in)" 'f 2'
	expect_equal "$(folded --drop-label user=anna in)" 'f 5'
	expect_equal "$(folded --label-root size --label-root user in)" \
		'f 4|size=64;user=anna;f 2|user=ann;f 1'
	expect_empty stderr
	run 0 pprof2csg --label usr in
	expect_match stderr "no sample has the label 'usr'"
	refuses 'no key' pprof2csg --label =x in
	run 2 pprof2csg --label 'user=(' in
}

test_threads_are_labels() {
	printf '%s 7/%d 1.0: 1 cycles:\n\t10 work (/app)\n\n' one 8 two 9 >in
	expect_equal "$(folded --label tid=9 --label-root comm in)" 'comm=two;work 1'
}

test_addresses_are_named_only_by_their_own_build() {
	local offset
	echo 'int main(void) { return 0; }' >app.c
	cc -g -Wl,--build-id=0xabcd1234 -o app app.c
	cc -g -Wl,--build-id=0xabcd9999 -o other app.c
	offset=$(objdump -dF app | sed -n 's/.*<main> (File Offset: \(.*\)):$/\1/p')
	addressed "$PWD/app" abcd1234 "$offset" >in
	expect_equal "$(folded in)" 'main 5'
	pprof2csg -o g in
	run 0 csgquery path g main:1
	expect_equal "$(folded --no-symbolize in)" '[app] 5'
	mv app moved
	expect_equal "$(folded in)" '[app] 5'
	cp other app
	expect_equal "$(folded in in)" '[app] 10'
	expect_equal "$(grep -c 'not the recorded build' stderr)" 1
	expect_equal "$(folded --binary app in)" '[app] 5'
	expect_match stderr 'app: not used'
	expect_equal "$(folded --binary other --binary moved in)" 'main 5'
	addressed "$PWD/app" '' "$offset" >in
	expect_equal "$(folded in)" '[app] 5'
	expect_equal "$(folded --binary app in)" 'main 5'
}

test_scaling_rounds_once_for_each_input() {
	seq -f 'main;f%g 1' 100 >many
	echo 'other 7' >one
	pprof2csg --scale 0.1 -o g many
	expect_equal "$(csgquery path g main | cut -f 2)" 10
	tac many | pprof2csg --scale 0.1 | cmp - g
	expect_equal "$(folded --scale 0.5 one one)" 'other 8'
	pprof2csg --normalize 1000 -o g many one
	expect_equal "$(csgquery path g main other | cut -f 2 | xargs)" '1000 1000'
	pprof2csg <(pprof2csg --normalize 1000 one) <(pprof2csg --normalize 1000 many) | cmp - g
	expect_equal "$(folded one one <(pprof2csg --scale -1 one))" 'other 7'
	refuses 'stdin: .*64 bits' pprof2csg --scale 1e9 <<<'a 99999999999'
	refuses 'leave nothing' pprof2csg --scale 0 one
	refuses 'exclude' pprof2csg --scale 2 --normalize 5 one
}

pruned_count() {
	csgquery info --format tsv "$1" | awk '$1 == "pruned" { print $2 }'
}

test_pruning_keeps_totals_and_is_recorded() {
	printf '%s\n' 'main;hot 90' 'main;hot;a 1' 'main;b;c 2' 'main;b 1' 'main;edge 5' 'lone 1' >in
	expect_equal "$(folded --prune 5 in)" \
		'[pruned] 1|main;[pruned] 3|main;edge 5|main;hot 90|main;hot;[pruned] 1'
	pprof2csg --prune 5 -o g in
	expect_equal "$(pruned_count g)" 4
	run 1 csgquery path g "b -> c"
	expect_match stderr "g is pruned"
	pprof2csg --prune 5 g | cmp - g
	pprof2csg -o sum in g g
	expect_equal "$(pruned_count sum)" 8
	pprof2csg -o whole in
	expect_equal "$(pruned_count whole)" ''
	pprof2csg --prune 1 in | cmp - whole
	refuses 'negative' pprof2csg --scale -1 --prune 5 in
}

test_any_order_and_grouping_give_the_same_bytes() {
	local round part options
	random_inputs 12
	pprof2csg --prune 3 -o in13 in1
	RANDOM=1
	for options in --skip-bad --scale=0.3 --normalize=77; do
		pprof2csg -o want "$options" in*
		for round in 1 2 3 4 5; do
			rm -f list* part*
			for part in in*; do echo "$RANDOM $part"; done | sort -n | while read -r key part; do
				echo "$part" >>"list$((key % (round + 1)))"
			done
			for part in list*; do pprof2csg -o "part$part" "$options" -T "$part"; done
			pprof2csg part* | cmp - want
		done
	done
}

test_the_parallel_recipe_gives_the_same_bytes() {
	local merge=$TESTS/../examples/fleet/merge
	command -v parallel >/dev/null || skip "GNU parallel is not installed"
	export PARALLEL_HOME=$PWD/home BATCH=2
	mkdir home
	random_inputs 5
	# shellcheck disable=SC2016 # The name must stay text.
	mv in5 'in $(false) 5'
	pprof2csg -o want in*
	printf '%s\n' in* >list
	"$merge" local <list
	cmp local want
	# Stands in for ssh: it notes the host, and runs the command here, with SHELL set as sshd does.
	cat >mock <<-EOF
		#!/bin/sh
		echo "\$1" >>'$PWD/hosts'
		shift
		[ "\$1" != -- ] || shift
		cd / && SHELL=/bin/sh exec sh -c "\$*"
	EOF
	chmod +x mock
	"$merge" spread --ssh "$PWD/mock" --sshlogin 1/one.invalid,1/two.invalid <list
	cmp spread want
	expect_equal "$(sort -u hosts | xargs)" 'one.invalid two.invalid'
	echo absent >>list
	run 2 "$merge" failed <list
	[[ ! -e failed ]] || fail "a failed batch left an output"
}

run_tests
