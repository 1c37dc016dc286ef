#!/bin/bash
# Inputs large enough to start each kind of helper thread. SANITIZE=thread makes a race a failure.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# agrees STATUS COMMAND...: it says the same on one CPU as on all.
agrees() {
	local cpu
	cpu=$(taskset -pc $$ | grep -oE '[0-9]+$')
	run "$1" taskset -c "$cpu" "${@:2}"
	cat stdout stderr >alone
	run "$@"
	cat stdout stderr | cmp - alone
}

perf_script() {
	awk 'BEGIN { for (i = 0; i < 30000; i++)
		printf "app %d 5.%06d: 1 cycles:\n\t%x f%d+0x1 (/app)\n\t10 main+0x1 (/app)\n\n",
			i % 7, i, 4096 + i % 999, i % 999 }'
}

test_perf_script() {
	perf_script >in
	agrees 0 foldstacks in
	expect_equal "$(awk '{ sum += $NF } END { print NR, sum }' stdout)" '999 30000'
	mv stdout folded
	gzip -1 <in | foldstacks -n 4 | cmp - folded
	zstd -q <in | foldstacks -n 4 | cmp - folded
}

test_perf_script_with_a_late_fault() {
	perf_script | sed '70002s/.*/?/; 110002s/.*/?/' >in
	agrees 2 foldstacks in
	expect_match stderr 'in:70002:'
	agrees 0 foldstacks --skip-bad in
}

test_evobench() {
	awk '/"db\|row"/ && /"TS"/ { start = $0; getline
		for (i = 0; i < 6000; i++) print start "\n" $0
		next } 1' "$TESTS/data/scopes.log" |
		sed '/"db|row"/ { s/23[04]000/230000/; s/"usec":117/"usec":115/ }' >in
	agrees 0 spanstat --format tsv --columns count in
	expect_match stdout '60000'
	gzip -1 <in | head -c -2000 >cut.gz
	agrees 0 spanstat --skip-bad cut.gz
}

test_gzip_export() {
	awk 'BEGIN { for (i = 0; i < 40000; i++) printf "main;f%d;a_long_name_for_leaf_%d 1\n", i % 99, i }' >in
	pprof2csg -o in.csg in
	csgquery export -o out.pb.gz in.csg
	(($(gzip -dc out.pb.gz | wc -c) > 3 << 19))
	foldstacks out.pb.gz | cmp - <(foldstacks in)
}

test_symmap() {
	printf 'sp_f App#f\n/^gc_/ [GC]\n' >map
	awk 'BEGIN { for (i = 0; i < 40000; i++) print "at sp_f, gc_" i " and _ZN1a1bEv." }' >in
	symmap --from text map <in | uniq -c | xargs >out
	expect out <<<'40000 at App#f, [GC] and a::b.'
}

# Each binary is read ahead on a thread, and one more helps to unpack this much DWARF.
test_perf_data() {
	need_perf
	export HOME=$PWD
	awk 'BEGIN { for (i = 0; i < 6000; i++) printf "int a_variable_that_pads_the_debug_info_%d;\n", i }' >pad.c
	gcc -O2 -g -gz -fno-omit-frame-pointer -pthread -o app "$TESTS/programs/known_shares.c" pad.c
	for walk in fp dwarf,2048; do
		perf record -q -B -N --no-bpf-event -F 5000 -e cpu-clock:u --call-graph $walk \
			./app 5 thread >/dev/null
		agrees 0 foldstacks perf.data
		expect_match stdout ';large;spin '
	done
}

run_tests
