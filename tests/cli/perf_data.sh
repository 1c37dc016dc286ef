#!/bin/bash
# Real recordings of real builds, read by pprof2csg.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PROGRAM=$TESTS/programs/lost_frames.c
LIBRARY=$TESTS/programs/lost_frames_library.c
# Each test has a build-id cache of its own, in ./.debug.
unset PERF_BUILDID_DIR

# build CC FLAG...: makes ./app and its library.
build() {
	export HOME=$PWD
	"$1" -O2 -g -fno-omit-frame-pointer -shared -fPIC -o libpart.so "$LIBRARY"
	"$1" -O2 -fno-omit-frame-pointer "${@:2}" -o app "$PROGRAM" -L. -lpart -Wl,-rpath,"$PWD"
}

record() {
	need_perf
	perf record -q --no-bpf-event -F 5000 "$@"
}

convert() {
	run 0 pprof2csg -o app.csg "${1:-perf.data}"
}

expect_restored() {
	run 0 csgquery path app.csg \
		"main -> top:$(line_of 'return mid(') -> mid:$(line_of 'leaf(n + 1)') -> leaf -> churn -> mix" \
		'main -> importer -> library_entry -> library_leaf' 'main -> chooser -> either'
	run 1 csgquery path app.csg 'main -> leaf' 'top -> leaf' 'either -> left -> leaf' \
		'either -> right -> leaf'
	expect_no_match stdout '^hot'
}

check_build() {
	build "$@"
	record -e cpu-clock:u -g ./app
	convert
	expect_restored
}

test_gcc() { check_build gcc -g; }
test_gcc_without_pie() { check_build gcc -gdwarf-4 -fno-pie -no-pie; }
test_gcc_without_plt() { check_build gcc -g -fno-plt -gz; }
test_clang() { check_build "$CLANG" -gline-tables-only -fdebug-info-for-profiling; }
test_clang_frameless_leaves() { check_build "$CLANG" -gdwarf-4 -momit-leaf-frame-pointer; }

test_separate_debug_file() {
	build gcc -g
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	record -N -e cpu-clock:u -g ./app
	convert
	expect_restored
}

test_fork_and_exec() {
	build gcc -g -Dleaf=child_leaf
	mv app child
	build gcc -g
	record -e cpu-clock:u -g ./app ./child
	convert
	run 0 csgquery path app.csg 'top -> mid -> leaf' 'top -> mid -> child_leaf'
}

test_pipe_form() {
	need_perf # a skip inside a pipeline would not end the test
	build gcc -g
	record -e cpu-clock:u -g -o - ./app | tee piped.data | pprof2csg -o app.csg
	expect_restored
	head -c -9 piped.data >cut.data
	refuses 'cut.data: offset [0-9]+: cut short' pprof2csg -o cut.csg cut.data
	[[ ! -e cut.csg ]]
}

test_compressed_with_two_events() {
	build gcc -g
	record -z -e cpu-clock:u,task-clock:u -g ./app
	convert
	expect_restored
	run 0 csgquery info app.csg
	expect_match stdout 'task-clock-samples'
}

test_every_period_is_counted_however_the_file_arrives() {
	build gcc -g
	record -e cpu-clock:u ./app
	convert
	expect_equal "$(csgquery top --format tsv -n 0 app.csg | awk '{ n += $1 } END { printf "%.0f", n }')" \
		"$(perf script -F period | awk '{ n += $1 } END { printf "%.0f", n }')"
	gzip <perf.data | pprof2csg -o wrapped.csg
	cmp app.csg wrapped.csg
}

test_kernel() {
	export HOME=$PWD
	grep -q '^0*[1-9a-f].* vfs_read$' /proc/kallsyms || skip "kernel symbols are hidden"
	record -e cpu-clock:k -g dd if=/dev/zero of=/dev/null bs=1M count=3000 status=none ||
		skip "perf cannot record the kernel here"
	convert
	run 0 csgquery path app.csg 'ksys_read -> vfs_read'
}

expect_unnamed_after_rebuild() {
	build gcc -g -Dleaf=newcomer
	convert
	expect_equal "$(grep -c "/app: $1" stderr)" 1
	run 0 csgquery top --format tsv -n 0 app.csg
	expect_match stdout '\[app\]$'
	expect_no_match stdout 'newcomer'
}

test_rebuilt_binary_comes_from_the_cache_or_lends_no_names() {
	build gcc -g
	record -e cpu-clock:u -g ./app
	build gcc -g -Dleaf=newcomer
	convert
	expect_restored
	rm -r .debug
	expect_unnamed_after_rebuild 'not the build that was recorded'
}

test_rebuilt_binary_without_build_ids() {
	build gcc -g
	record -e cpu-clock:u -g -o - ./app >perf.data
	expect_unnamed_after_rebuild 'changed since it was recorded'
}

# record_replacing SCRIPT OPTION...: ./app has leaf and ./next has newcomer when SCRIPT starts.
record_replacing() {
	build gcc -g -Dleaf=newcomer
	mv app next
	build gcc -g
	record "${@:2}" -e cpu-clock:u -g -- sh -c "$1"
	convert
	run 0 csgquery top --format tsv -n 0 app.csg
}

test_binary_replaced_between_two_runs() {
	record_replacing './app; mv next app; ./app'
	expect_match stdout '\[app\]$'
	expect_match stdout 'newcomer'
	convert
	expect_equal "$(grep -c '/app: replaced during the recording' stderr)" 1
}

test_binary_replaced_after_its_run() {
	record_replacing './app; rm app; cp next app'
	expect_match stdout '\[app\]$'
	expect_no_match stdout 'newcomer'
}

test_binary_replaced_with_build_ids_in_mappings() {
	record_replacing './app; mv app first; mv next app; ./app' --buildid-mmap
	expect_match stdout '\[app\]$'
	expect_match stdout 'newcomer'
	mv first app
	convert
	expect_restored
}

test_binary_built_while_recording_keeps_its_names() {
	record_replacing 'cp app fresh; ./fresh'
	expect_restored
}

test_copied_recording_and_binary_keep_their_names() {
	build gcc -g
	record -N -e cpu-clock:u -g ./app
	cp app copy
	mv copy app
	cp perf.data copy.data
	convert copy.data
	expect_restored
}

test_group_sampled_by_its_leader() {
	build gcc -g
	record -e '{cpu-clock:u,task-clock:u}:S' -g ./app
	convert
	expect_restored
	expect_equal "$(csgquery top --format tsv -n 0 app.csg | awk '{ n += $1 } END { printf "%.0f", n }')" \
		"$(perf script -G -F period,event | awk '/cpu-clock/ { n += $1 } END { printf "%.0f", n }')"
}

test_dwz() {
	command -v dwz >/dev/null || skip "dwz is not installed"
	build gcc -g
	cp app twin
	dwz -m "$PWD/shared.debug" app twin
	objcopy --compress-debug-sections shared.debug
	record -e cpu-clock:u -g ./app
	convert
	expect_restored
	rm shared.debug
	convert
	expect_match stderr 'dwz file that it names is missing'
}

test_dwarf_in_zstd() {
	build gcc -g
	objcopy --compress-debug-sections=zstd app || skip "objcopy has no zstd"
	record -e cpu-clock:u -g ./app
	convert
	expect_restored
}

check_names() {
	export HOME=$PWD
	"$@" -O2 -g -fno-omit-frame-pointer -pthread -o app "$TESTS/programs/names.cc"
	record -e cpu-clock:u -g ./app
	convert
	run 0 csgquery top --format tsv -n 0 app.csg
	expect_match stdout '\(anonymous namespace\)::stir$'
	expect_match stdout 'shop::Mill<int>::turn$'
	expect_match stdout 'shop::Mill<long>::operator\(\)$'
	expect_match stdout '__(vdso|kernel)_clock_gettime$|\[vdso\]'
	expect_no_match stdout '\[app\]|_ZN'
}

test_gcc_cxx_threads_and_vdso() { check_names g++; }
test_clang_cxx_threads_and_vdso() { check_names "$CLANG" --driver-mode=g++; }

run_tests
