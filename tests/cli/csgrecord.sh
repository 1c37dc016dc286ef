#!/bin/bash
# csgrecord: real recordings through perf_event_open.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

cc -O2 -g -fno-omit-frame-pointer -pthread -o "$SHARED/shares" "$TESTS/programs/known_shares.c"

need_events() {
	csgrecord --list >events 2>&1 || skip "perf_event_open is denied"
}

total_of() {
	csgquery top --format tsv -n 0 "$1" |
		awk -F '\t' -v name="$2" '$3 == name { total = $2 } END { print total + 0 }'
}

expect_sampled() {
	[[ $(total_of "$1" "$2") != 0 ]] || fail "$1 has no sample of $2"
}

test_shares_are_within_two_points() {
	need_events
	run 0 csgrecord -F 1000 -o out.csg "$SHARED/shares" 150
	expect_match stderr 'samples of (cycles|cpu-clock) at 1000 Hz'
	expect_match stderr ' 0 lost, [01]\.[0-9]% of stacks broken'
	expect_equal "$(wc -l <stdout)" 3
	while read -r name truth; do
		awk -v part="$(total_of out.csg "$name")" -v all="$(total_of out.csg work)" \
			-v truth="$truth" 'BEGIN { exit (100 * part / all - truth) ^ 2 > 4 }' ||
			fail "$name is not within 2 points of $truth%"
	done <stdout
}

test_follows_threads_and_children() {
	need_events
	run 0 csgrecord -q -o out.csg -- sh -c "'$SHARED/shares' 8 thread & '$SHARED/shares' 8; wait"
	expect_empty stderr
	run 0 csgquery path out.csg 'main -> work -> large -> spin'
	(($(total_of out.csg work) > $(total_of out.csg main) * 5 / 4)) || fail "no thread"
}

test_passes_on_the_status_and_survives_a_crash() {
	need_events
	run 7 csgrecord -o seven.csg sh -c 'exit 7'
	run 0 csgquery info seven.csg
	ulimit -c 0
	run 139 csgrecord -o out.csg "$SHARED/shares" 8 crash
	expect_match stderr 'Segmentation fault'
	expect_sampled out.csg large
}

test_keeps_the_profile_when_signalled() {
	need_events
	local signal status
	set -m # or the job would ignore SIGINT
	for signal in INT TERM; do
		csgrecord -o $signal.csg sh -c "'$SHARED/shares' 8; : >$signal; exec sleep 20" &
		await test -e $signal
		kill -$signal $!
		status=0
		wait $! || status=$?
		expect_equal $status $((128 + $(kill -l $signal)))
		expect_sampled $signal.csg large
	done
}

test_attaches_to_a_family_for_a_time_or_until_interrupted() {
	need_events
	timeout 20 "$SHARED/shares" 2000 thread &
	local family=$!
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "kill $family" EXIT
	sleep 0.1
	run 0 csgrecord -o timed.csg -p $family -d 0.3
	run 0 csgquery path timed.csg 'work -> large -> spin'
	csgrecord -o stopped.csg -p $family 2>log &
	await grep -q 'Ctrl-C' log
	sleep 0.3
	kill -INT $!
	wait $!
	expect_sampled stopped.csg large
}

test_attaching_ends_with_the_process_and_follows_its_exec() {
	need_events
	mkfifo go
	timeout 20 sh -c "read -r line <go; exec '$SHARED/shares' 8" &
	exec 3>go # waits for the shell, which could be missed if it started in the moment of attaching
	csgrecord -o out.csg -p $! 2>log 3>&- &
	await grep -q 'Ctrl-C' log
	echo >&3
	wait $!
	expect_sampled out.csg large
}

test_an_unprivileged_user_gets_stacks() {
	local as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	"${as_nobody[@]}" true || skip "only root can become another user"
	cp "$(command -v csgrecord)" "$SHARED/shares" .
	chmod o+x "$SHARED"
	chmod 777 . csgrecord shares
	"${as_nobody[@]}" ./csgrecord --list >events || skip "perf_event_open is denied"
	run 0 "${as_nobody[@]}" ./csgrecord --route perf -o out.csg ./shares 8
	run 0 csgquery path out.csg 'main -> work -> large -> spin'
}

test_counts_lost_samples() {
	need_events
	# The recorder is stopped while its one page fills.
	run 0 csgrecord -m 1 -o out.csg sh -c \
		"kill -STOP \$PPID; '$SHARED/shares' 20; kill -CONT \$PPID; '$SHARED/shares' 20"
	expect_match stderr ' [1-9][0-9]* lost'
}

test_reports_broken_stacks_and_unwinds_them_on_request() {
	need_events
	cc -O2 -g -fomit-frame-pointer -o bare "$TESTS/programs/unwinding.c"
	run 0 csgrecord -o walked.csg ./bare deep
	expect_match stderr ' [1-9][0-9]+\.[0-9]% of stacks broken.*-fno-omit-frame-pointer'
	run 0 csgrecord --call-graph dwarf,32768 -o unwound.csg ./bare deep
	run 0 csgquery path unwound.csg 'main -> deep -> spin'
}

test_samples_the_event_asked_for() {
	need_events
	expect_match events '^page-faults '
	run 0 csgrecord -e page-faults:u -o out.csg "$SHARED/shares" 1
	run 0 csgquery info out.csg
	expect_match stdout page-faults
	grep -q '^cycles ' events ||
		refuses 'cycles: this machine cannot sample' csgrecord -e cycles -o no.csg true
}

test_keeps_the_commands_output_out_of_the_graph() {
	need_events
	csgrecord -o - "$SHARED/shares" 8 >out.csg 2>log
	expect_match log '^large '
	expect_sampled out.csg large
}

test_refuses_before_it_runs_anything() {
	mkdir directory
	refuses 'missing/out.csg: cannot create' csgrecord -o missing/out.csg touch ran
	refuses 'is a directory' csgrecord -o directory touch ran
	refuses "unknown event 'cylces'" csgrecord -e cylces -o out.csg touch ran
	refuses '-o OUT' csgrecord touch ran
	refuses 'either a command' csgrecord -o out.csg
	refuses 'power of two' csgrecord -m 3 -o out.csg touch ran
	refuses 'no process 2147483647' csgrecord -o out.csg -p 2147483647
	[[ ! -e ran && ! -e out.csg ]] || fail "something ran or was written"
}

test_a_missing_command_leaves_the_old_graph() {
	need_events
	echo old >out.csg
	refuses 'cannot run the command: No such file' csgrecord -o out.csg ./missing
	expect out.csg <<<old
}

run_tests
