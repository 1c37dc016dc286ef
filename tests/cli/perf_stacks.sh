#!/bin/bash
# Unwinding, generated code, and agreement with perf script, on real recordings.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

unset PERF_BUILDID_DIR

# build CC NAME FLAG...: makes ./app from tests/programs/NAME.c.
build() {
	"$1" -O2 -g "${@:3}" -shared -fPIC -o libpart.so "$TESTS/programs/lost_frames_library.c"
	"$1" -O2 -g "${@:3}" -o app "$TESTS/programs/$2.c" -L. -lpart -Wl,-rpath,"$PWD"
}

# record KIND COMMAND...: leaves perf.data, and its stacks in stdout.
record() {
	export HOME=$PWD
	need_perf
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 5000 --call-graph "$@" >printed
	run 0 foldstacks --weight samples perf.data
}

# expect_all PATTERN WHOLE: there are stacks that match the first, and they all match the second.
expect_all() {
	expect_match stdout "$1"
	grep -E -- "$1" stdout | { grep -vE -- "$2" || true; } >others
	expect_empty others
}

check_unwound() {
	build "$1" lost_frames -fomit-frame-pointer "${@:2}"
	record dwarf ./app
	expect_all ';top;.*;leaf[; ]' '^app;_start;.*;main;top;mid;leaf[; ]'
	expect_all 'library_leaf' ';main;importer;library_entry;library_leaf'
	expect_no_match stderr 'root'
}

test_eh_frame_of_gcc() { check_unwound gcc; }
test_eh_frame_of_clang() { check_unwound "$CLANG"; }
test_debug_frame() { check_unwound gcc -fno-asynchronous-unwind-tables -fno-unwind-tables -gz; }

test_signal_frame() {
	build gcc unwinding
	record dwarf ./app signal
	expect_all ';spin ' '^app;_start;.*;main;.*;handler;spin '
	[[ $(uname -m) != x86_64 ]] || expect_all ';spin ' ';main;raiser;.*raise;.*;handler;spin '
}

test_lazy_binding() {
	build gcc unwinding -Wl,-z,lazy
	record dwarf env LD_BIND_NOT=1 ./app plt
	expect_all ';importer;' '^app;_start;.*;main;importer;'
	expect_match stdout ';main;importer;([^;]*;){2}'
}

test_realigned_stack() {
	build gcc unwinding
	record dwarf ./app aligned
	expect_all ';spin ' '^app;_start;.*;main;aligned;spin '
}

test_stack_beyond_the_copy_is_cut_short() {
	build gcc unwinding
	# The warning takes 100 samples. So many small ones fit in the buffer, however late perf reads it.
	record dwarf,1024 ./app deep-and-long
	expect_all ';spin ' '^app;deep;spin '
	expect_match stderr 'do not reach their root; copy more of each'
	record dwarf,32768 ./app deep
	expect_all ';spin ' '^app;_start;.*;main;deep;spin '
	expect_no_match stderr 'root'
}

# Keeps the stacks under main, less the frames that lost_frames.c inlines or leaves by a jump.
physical_stacks() {
	sed -nE 's/^([^;]*;)(.*;)?main([; ])/\1main\3/p' |
		sed -E "s/;[^; ]*_\[i\]//g; s/;($1)(;($1))*;/;/g" | grep -E ';(leaf|library_leaf) ' |
		awk '{ n[$1] += $2 } END { for (s in n) printf "%s %.0f\n", s, n[s] }' | sort
}

# check_against_script KIND RESTORED: both ways give the same stacks, weights, pids and tids.
check_against_script() {
	record "$1" ./app
	perf script --no-inline -F +pid | foldstacks --tid >script.folded
	run 0 foldstacks --tid --mark-inlined perf.data
	expect_match stdout '^app-[0-9]+/[0-9]+;.*;main;top;mid;leaf;churn_\[i\]'
	expect_no_match script.folded ';mid;leaf'
	physical_stacks "$2" <script.folded >theirs
	expect_match theirs ';main;.*leaf [0-9]+$'
	physical_stacks "$2" <stdout | expect theirs
	expect_equal "$(awk '{ n += $NF } END { printf "%.0f", n }' stdout)" \
		"$(awk '{ n += $NF } END { printf "%.0f", n }' script.folded)"
}

test_frame_pointers_agree_with_perf_script() {
	build "$CLANG" lost_frames -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
	check_against_script fp 'mid|either|library_entry'
}

test_unwinding_agrees_with_perf_script() {
	build gcc lost_frames -fomit-frame-pointer
	check_against_script dwarf 'mid|either|library_entry'
}

test_addresses_of_unnamed_frames() {
	build gcc unwinding -s -fno-pie -no-pie
	record dwarf ./app aligned
	run 0 foldstacks --addrs perf.data
	expect_match stdout '\[app <[0-9a-f]+>\] [0-9]+$'
}

# generate KIND LINE...: records the generator, whose map is then $map until the test ends.
generate() {
	build gcc generator -fno-omit-frame-pointer
	record "$1" ./app "${@:2}"
	map=$(<printed)
	trap 'rm -f "$map"' EXIT
}

test_later_entries_of_a_map_win() {
	generate fp '@ 100 old' '@ 1000 new name(int, char)' '0x10 0x10 elsewhere'
	run 0 foldstacks --jit perf.data
	expect_match stdout ';new name.*_\[j\] [0-9]+$'
	expect_no_match stdout ';old|elsewhere'
	expect_no_match stderr 'map'
}

test_bad_and_missing_maps() {
	generate fp '10 10 first' 'no numbers here' '@ 100 kept' '7f00'
	expect_match stderr "$map:2: not START SIZE NAME.* 2 such lines"
	expect_match stdout ';kept [0-9]+$'
	rm "$map"
	run 0 foldstacks perf.data
	expect_match stderr "$map: No such file.*--perf-basic-prof"
	expect_match stdout ';\[perf-[0-9]+\.map\] [0-9]+$'
}

test_node() {
	command -v node >/dev/null || skip "node is not installed"
	cat >hot.js <<-'END'
		function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
		console.log(process.pid, fibonacci(35));
	END
	for kind in fp dwarf; do
		record "$kind" node --perf-basic-prof hot.js
		run 0 foldstacks --jit perf.data
		rm "/tmp/perf-$(cut -d' ' -f1 printed).map"
		expect_match stdout ';node::Start;.*fibonacci[^;]*_\[j\];[^;]*fibonacci[^;]*_\[j\] [0-9]+$'
	done
}

test_map_with_other_line_ends() {
	generate fp '10 10 first' '@ 100 kept' 'no numbers here' '20 10 last'
	cp stdout clean
	tr '\n' '\r' <"$map" >changed
	cat changed >"$map"
	run 0 foldstacks --weight samples perf.data
	expect stdout <clean
	expect_match stdout ';kept [0-9]+$'
	expect_match stderr "$map:3: not START SIZE NAME.* 1 such line"
}

test_stale_map() {
	generate fp '@ 100 kept'
	touch -d '1 hour ago' "$map"
	run 0 foldstacks perf.data
	expect_match stderr "$map: older than the recording"
	expect_no_match stdout ';kept '
}

test_equal_samples_are_all_counted() {
	generate fp '@ 100 kept'
	run 0 foldstacks -v --weight samples perf.data
	expect_match stderr "read $(awk '{ n += $NF } END { print n }' stdout) samples"
}

run_tests
