#!/bin/bash
# The callers of functions without a frame, in real recordings by each route.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PROGRAM=$TESTS/programs/frameless.c

build() {
	"$1" -O2 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer "${@:2}" -o app "$PROGRAM"
}

# expect_callers LEAF CALLERS: there are stacks that end in LEAF, and all have these before it.
expect_callers() {
	expect_match folded ";$1 "
	grep -E ";$1 " folded | { grep -vE ";$2;$1 " || true; } >others
	expect_empty others
}

# What the code alone settles.
expect_sole_callers() {
	foldstacks app.csg >folded
	expect_callers of_main main
	expect_callers of_both 'main(;direct)?'
	expect_callers after_jump 'main;busy_handler;jumper'
	expect_no_match folded 'idle_handler|;main;main|(;descend){6}'
	run 0 csgquery path app.csg "main:$(line_of '+= of_main(') -> of_main" \
		"main:$(line_of '+= of_both(') -> of_both" 'main -> direct -> of_both' \
		"busy_handler:$(line_of '+= jumper(') -> jumper -> after_jump"
}

check_route() {
	[[ $1 == timer ]] || csgrecord --list >events 2>&1 || skip "perf_event_open is denied"
	build "${@:2}"
	local rounds=100
	[[ $1 == perf ]] || rounds=600 # the timer is held to the kernel's tick
	run 0 csgrecord --route "$1" -F 5000 -o app.csg ./app $rounds
	expect_sole_callers
	expect_callers of_handlers 'main;busy_handler'
	expect_callers pointed_at 'main;busy_handler'
	expect_callers descend 'main(;descend)*'
	expect_match folded ';main;[^;]*(strlen|libc)[^;]* [0-9]+$'
	run 0 csgquery path app.csg "main -> busy_handler:$(line_of 'to_leaf(n)') -> pointed_at"
}

test_perf_route_with_gcc() { check_route perf gcc; }
test_perf_route_with_clang() { check_route perf "$CLANG"; }
test_timer_route_with_gcc() { check_route timer gcc; }
test_timer_route_with_clang() { check_route timer "$CLANG"; }

# perf copies no stack, so where several callers fit, none may be shown.
check_perf_data() {
	build "$@"
	export HOME=$PWD
	need_perf
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 5000 -g ./app
	run 0 pprof2csg -o app.csg perf.data
	expect_sole_callers
	expect_callers of_handlers main
	expect_callers pointed_at main
}

test_perf_data_with_gcc() { check_perf_data gcc; }
test_perf_data_without_pie() { check_perf_data gcc -fno-pie -no-pie; }
test_perf_data_with_clang() { check_perf_data "$CLANG"; }

# Go's tables count from the stack pointer, as those of code without frame pointers do.
test_go_functions_have_frames() {
	command -v "${GO:-go}" >/dev/null || skip "Go is not installed"
	"${GO:-go}" build -o app "$TESTS/programs/frameless.go"
	export HOME=$PWD
	need_perf
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 5000 -g ./app
	foldstacks perf.data >folded
	expect_callers main.leaf 'runtime.main;main.main;main.middle'
	expect_callers main.framed 'runtime.main;main.main;main.middle'
}

test_a_caller_without_a_name_still_counts() {
	export HOME=$PWD
	need_perf
	build gcc
	objcopy --strip-debug --strip-symbol=busy_handler app
	perf record -q -N --no-bpf-event -e cpu-clock:u -F 5000 -g ./app
	foldstacks perf.data >folded
	expect_callers of_handlers main
	expect_no_match folded idle_handler
}

run_tests
