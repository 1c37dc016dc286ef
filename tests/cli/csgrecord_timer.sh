#!/bin/bash
# csgrecord where perf_event_open is denied.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

build() {
	cc -O1 -g -D_GNU_SOURCE -fno-omit-frame-pointer -fno-optimize-sibling-calls -pthread "$@"
}

build -o "$SHARED/deny_perf" "$TESTS/programs/deny_perf.c"
build -o "$SHARED/awkward" "$TESTS/programs/awkward.c" -ldl

record() {
	timeout 60 "$SHARED/deny_perf" csgrecord -o out.csg "$@"
}

milliseconds_in() {
	csgquery top --format tsv -n 0 out.csg |
		awk -F '\t' -v name="$1" '$3 == name { ns = $2 } END { printf "%d\n", ns / 1e6 }'
}

expect_time() {
	local got
	got=$(milliseconds_in "$1")
	((got >= $2 && got <= $3)) || fail "$1 has $got ms, not $2 to $3: $(cat stderr)"
}

test_known_shares_are_met_within_two_points() {
	run 0 record -F 1000 "$SHARED/awkward" shares
	expect_match stderr 'by timer signal'
	expect_equal "$(milliseconds_in run_posix_thread)" 0
	while read -r name true_ms; do
		echo "$name $true_ms $(milliseconds_in "$name")"
	done <stdout | tee measured
	awk '{ truth[$1] = $2; got[$1] = $3; all_truth += $2; all_got += $3 }
		END {
			for (name in truth)
				if ((truth[name] / all_truth - got[name] / all_got) ^ 2 > 0.02 ^ 2) exit 1
			exit NR != 3 || (all_got / all_truth - 1) ^ 2 > 0.1 ^ 2
		}' measured
}

test_a_low_rate_keeps_the_weight() {
	run 0 record -F 50 "$SHARED/awkward" own_signals
	expect_match stderr ' ([789]|1[01]) samples of cpu-clock at 50 Hz,'
	expect_time burn 140 220
}

test_garbage_frame_pointers_are_survived_and_errno_is_kept() {
	run 0 record "$SHARED/awkward" garbage
	expect_time spin_with_frame_pointer 100 5000
}

test_small_and_alternate_stacks_do_not_overflow() {
	run 0 record "$SHARED/awkward" stacks
	expect_time burn 70 200
}

test_threads_shorter_than_a_tick_are_sampled() {
	run 0 record "$SHARED/awkward" churn
	# 640 threads run for half a millisecond each.
	expect_time allocate 40 640
	expect_no_match stderr 'no timer'
}

test_the_program_keeps_its_own_signals() {
	run 0 record "$SHARED/awkward" own_signals
	expect_time burn 140 230
}

test_closing_descriptors_and_blocking_signals_stops_nothing() {
	run 0 record "$SHARED/awkward" daemon_like
	expect_time burn 50 120
}

test_sleeps_are_not_interrupted() {
	run 0 record "$SHARED/awkward" sleeper
}

test_children_are_followed_through_fork_and_exec() {
	# shellcheck disable=SC2016
	run 7 record sh -c '"$0" forked && "$0" forked; exit 7' "$SHARED/awkward"
	expect_time forked 100 240
}

test_libraries_that_share_an_address_keep_their_names() {
	build -shared -fPIC -Dburn=burn_first -o first.so "$TESTS/programs/awkward.c"
	build -shared -fPIC -Dburn=burn_other -o other.so "$TESTS/programs/awkward.c"
	run 0 record "$SHARED/awkward" plugins ./first.so ./other.so
	expect_time burn_first 50 140
	expect_time burn_other 50 140
}

test_samples_outlive_a_kill_and_an_interrupt() {
	run 137 record "$SHARED/awkward" killed
	expect_time killed 50 120
	# The subshell keeps this shell from taking the interrupt for its own.
	run 130 bash -c '"$@"; exit' - "$SHARED/deny_perf" csgrecord -o out.csg "$SHARED/awkward" interrupted
	expect_time interrupted 50 120
}

test_a_full_buffer_is_counted() {
	run 0 record -m 16 "$SHARED/awkward" flood
	expect_match stderr ' [1-9][0-9]* lost'
	expect_match stderr 'the timer dropped [1-9]'
}

test_time_that_escapes_is_reported() {
	run 0 record env -i "$SHARED/awkward" churn
	expect_match stderr 'of the CPU time has no samples'
}

test_what_cannot_work_is_explained() {
	refuses 'start it under csgrecord' record -p $$ -d 0.1
	refuses 'only CPU time can be sampled, not page-faults' record -e page-faults true
	refuses 'only frame pointers' record --call-graph dwarf true
	[[ ! -e out.csg ]]
	run 0 record -e task-clock true
}

test_a_static_program_is_explained() {
	echo 'int main(void) { return 0; }' | cc -static -x c -o alone - || skip 'no static libc'
	PATH=$PWD:$PATH refuses 'alone is statically linked.*without -static' record alone
	echo "#!$PWD/alone" >script
	chmod +x script
	refuses 'did not load the timer library' record ./script
	[[ ! -e out.csg ]]
}

test_a_setgid_program_is_explained() {
	cp "$SHARED/awkward" privileged
	chgrp 1 privileged 2>/dev/null || skip 'cannot give a file away'
	chmod g+s privileged
	refuses 'setuid or setgid.*record a copy' record ./privileged
}

run_tests
