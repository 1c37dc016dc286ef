#!/usr/bin/env bash
# Timed scopes as stacks, and the faults of evobench logs.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
LOG=$TESTS/data/scopes.log

expect_folded() {
	expect stdout <<-'EOF'
		app|main 500000
		db|query 100000
		db|query;kind=größe: "x";db|scan 60000
		db|query;kind=größe: "x";db|scan;db|row 40000
	EOF
}

# timed KIND PROBE TID WEIGHT NANOSECONDS: a line as on macOS.
timed() {
	printf '{"%s":{"pn":"%s","pid":1,"tid":%d,"n":%d,"r":{"sec":5,"nsec":%d},' "$@"
	echo '"u":{"sec":0,"usec":0},"s":{"sec":0,"usec":0}}}'
}

# Makes a log of the arguments of `timed`, one set a line.
log() {
	local words
	head -n 1 "$LOG"
	while read -ra words; do timed "${words[@]}"; done
	timed TEnd - 1 1 999999
}

test_folds_exclusive_time() {
	run 0 foldstacks "$LOG"
	expect_folded
	expect_match stderr 'are estimates'
	run 0 foldstacks --event-filter calls "$LOG"
	expect_match stdout 'db\|row 10$'
	run 0 foldstacks --event-filter context-switches "$LOG"
	expect_match stdout '^app\|main 5$'
}

test_graphs_and_pictures() {
	pprof2csg -o log.csg "$LOG"
	run 0 csgquery path log.csg 'db|scan -> db|row'
	expect_match stdout $'^hot\t40000\t'
	run 0 flamesvg "$LOG"
	expect_match stdout 'kind=größe'
}

test_other_spellings() {
	local edit
	for edit in 's/$/\r/' G 's/":/" : /g' 's/"pn":\("[^"]*"\),\("pid":7\)/\2,"pn":\1/' \
		's/"n":1,//' 's/"n":10,/"n":1e1,"new":[],/' 's/db|/\\u0064b|/' \
		's/\\u00c3\\u00b6\\u00c3\\u009f/öß/' 's/\\u00c3\\u00b6\\u00c3\\u009f/\\u00f6\\u00df/' \
		's/"u","host/"\xff\xfe","host/'; do
		sed "$edit" "$LOG" >edited
		cmp -s edited "$LOG" && fail "$edit changes nothing"
		run 0 foldstacks edited
		expect_folded
	done
	head -c -1 "$LOG" | gzip | run 0 foldstacks
	expect_folded
}

test_joined_logs_add_up() {
	cat "$LOG" "$LOG" | run 0 foldstacks
	expect_match stdout '^app\|main 1000000$'
	{ head -n 5 "$LOG" && cat "$LOG"; } >joined
	refuses 'joined:5: the log is cut off' foldstacks joined
}

test_cut_off() {
	head -n 13 "$LOG" >short
	refuses 'short:13: the log is cut off.*--skip-bad' foldstacks short
	head -c -30 "$LOG" >torn
	refuses 'torn:18: the line is cut off' foldstacks torn
	tail -n +3 "$LOG" >headless
	refuses 'headless:1: the head of the log is missing' foldstacks headless
	run 0 foldstacks --skip-bad short
	expect_match stdout '^db\|query 20000$'
	expect_match stderr 'closed 2 scopes that had no end'
}

test_cut_off_compression() {
	for _ in {1..400}; do cat "$LOG"; done | gzip | head -c -200 >short.gz
	refuses 'gzip data is cut short' foldstacks short.gz
	run 0 foldstacks --skip-bad short.gz
	expect_match stdout '^app\|main 1[0-9]{8}$'
	expect_match stderr 'nothing after that was read'
}

test_unmatched_scopes() {
	sed 11d "$LOG" >no_end
	refuses "no_end:12: 'db.scan' ends inside 'db.row', which line 10 started" foldstacks no_end
	run 0 foldstacks --skip-bad no_end
	expect_match stderr 'closed 1 scope that'
	sed 5d "$LOG" >no_start
	refuses "no_start:15: 'app.main' ends, but thread 7 has no open" foldstacks no_start
	sed 14d "$LOG" >open
	refuses "open:14: thread 8 ends inside 'db.query', which line 7" foldstacks open
}

test_bad_fields() {
	sed '1s/:1,/:2,/' "$LOG" | refuses 'stdin:1: the log is of version 2' foldstacks
	sed 's/"n":10/"n":0/' "$LOG" | refuses 'stdin:10: .*no calls' foldstacks
	sed 's/:230000/:1000000000/' "$LOG" | refuses 'stdin:10: "r" is missing' foldstacks
	sed 's/{"T":/{"TX":/' "$LOG" | refuses "stdin:12: unknown kind of message 'TX'" foldstacks
}

test_estimates_share_what_the_parent_has() {
	log <<-EOF | run 0 foldstacks
		TS p 1 1 0
		TS a 1 101 10
		TE a 1 0 20
		TS b 1 101 20
		TE b 1 0 50
		TE p 1 0 440
	EOF
	expect stdout <<<$'p;a 110\np;b 330'
}

test_an_outermost_estimate_is_bounded_by_its_thread() {
	log <<-EOF | run 0 foldstacks
		TThreadStart - 2 1 0
		TS a 2 1000 10
		TE a 2 0 20
		TThreadEnd - 2 0 500
	EOF
	expect stdout <<<'a 500'
}

test_a_clock_that_steps_back() {
	log <<-EOF | run 0 foldstacks
		TS p 1 1 1000
		TS a 1 1 1010
		TE a 1 0 20
		TE p 1 0 25
	EOF
	expect stdout <<<'p 15'
	expect_match stderr 'steps back 1 time;'
}

run_tests
