#!/usr/bin/env bash
# A full disk, a closed pipe, a kill, and an input that changes while it is read.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# Each of these writes more than a kilobyte to the file after -o.
SAVERS=('pprof2csg in' 'foldstacks in' 'flamesvg in' 'spanstat -n 0 trace'
	'csgquery export --format pprof g' 'csgquery export --format folded g')
PRINTERS=("${SAVERS[@]}" 'csgquery path g main' 'csgquery path g' 'csgquery '{top,info,tree,paths}' g'
	'csgquery '{contexts,targets,graph,check}' g' 'csgquery '{callers,callees,lines}' g main'
	'csgquery diff g g' symmap 'symmap --from text' 'benchstat results' 'benchrun -q -n 1 -w 0 a=true'
	"csginline --cflags --cc $CLANG" 'csgrecord --list' 'csgrecord --help' 'benchstat --version')

stacks() {
	seq "$1" | sed 's/.*/main;f& 1/'
}

make_inputs() {
	stacks 1000 >in
	pprof2csg -o g in
	seq 100 | sed 's/.*/{"ph":"X","name":"f&","pid":1,"tid":&,"ts":0,"dur":1}/' | paste -sd , |
		sed 's/.*/[&]/' >trace
	echo 'BenchmarkA 1 1 ns/op' >results
	mkdir kept
	echo old >kept/out
}

expect_kept() {
	expect kept/out <<<old
	expect_equal "$(ls -A kept)" out
}

# status_of COMMAND: its words are split, and its stdout is ours.
status_of() {
	status=0
	$1 <in 2>stderr || status=$?
}

test_full_stdout_is_trouble() {
	local command status
	make_inputs
	for command in "${PRINTERS[@]}"; do
		status_of "$command" >/dev/full
		expect_equal "$command: $status" "$command: 2"
		expect_match stderr 'cannot write'
	done
}

test_closed_pipe_ends_quietly() {
	local command status
	make_inputs
	mkfifo pipe
	# shellcheck disable=SC2094
	exec 3<>pipe 4>pipe 3<&-
	trap '' PIPE
	for command in "${PRINTERS[@]}"; do
		status_of "$command" >&4
		expect_equal "$command: $status" "$command: 141"
		expect_no_match stderr 'pipe|write'
	done
}

test_file_size_limit_keeps_the_old_output() {
	local command status
	make_inputs
	ulimit -f 1
	for command in "${SAVERS[@]}"; do
		status_of "$command -o kept/out"
		expect_equal "$command: $status" "$command: 2"
		expect_match stderr 'kept/out: cannot write'
		expect_kept
		status_of "$command" >half
		expect_equal "$command: $status" "$command: 2"
	done
}

test_recording_that_cannot_be_saved_is_trouble() {
	local status=0
	mkdir kept
	echo old >kept/out
	(ulimit -f 0 && csgrecord -q -o kept/out true 2>&1) | cat >messages || status=$?
	expect_equal "$status" 2
	expect_match messages 'kept/out: cannot write'
	expect_kept
}

test_full_disk_keeps_the_old_output() {
	make_inputs
	unshare -rm mount -t tmpfs none kept 2>/dev/null || skip "cannot mount a tmpfs"
	export -f expect_kept expect expect_equal expect_match refuses run expect_empty fail
	# shellcheck disable=SC2016
	unshare -rm bash -ec 'mount -t tmpfs -o size=1 none kept
		echo old >kept/out
		for command; do
			refuses "No space left" $command -o kept/out
			expect_kept
		done' - "${SAVERS[@]}"
}

test_kill_in_mid_write_leaves_no_trace() {
	local command status
	make_inputs
	strace -o /dev/null true 2>/dev/null || skip "strace cannot trace here"
	[[ $(stat -f -c %T .) =~ ^(ext|tmpfs|xfs|btrfs) ]] || skip "O_TMPFILE may not work here"
	for command in "${SAVERS[@]}"; do
		status_of "strace -o /dev/null -e trace=write -e inject=write:signal=KILL $command -o kept/out"
		expect_equal "$command: $status" "$command: 137"
		expect_kept
	done
}

# symmap cannot get far into its input until we take its output.
test_input_that_shrinks_is_trouble() {
	local status=0
	stacks 200000 >in
	# shellcheck disable=SC2094
	symmap --from text <in 2>stderr | { head -c 1 && truncate -s 1M in && cat; } >stdout || status=$?
	expect_equal $status 2
	expect_match stderr 'stdin: the file shrank'
}

# ask_around COMMAND...: a coprocess is asked before and after it, and leaves `status`.
ask_around() {
	local answer
	stacks 30000 | pprof2csg -o g
	rm -f questions answers
	mkfifo questions answers
	csgquery path g <questions >answers 2>stderr &
	exec 3>questions 4<answers
	echo 'main;f29999' >&3
	read -r answer <&4
	expect_equal "${answer%%$'\t'*}" hot
	"$@"
	echo 'main;f29998' >&3
	exec 3>&-
	cat <&4 >stdout
	status=0
	wait $! || status=$?
}

test_graph_that_changes_under_a_coprocess() {
	local change status
	stacks 40000 | pprof2csg -o other
	for change in 'truncate -s 0 g' 'truncate -s -1 g' 'cp other g'; do
		# shellcheck disable=SC2086
		ask_around $change
		expect_equal "$change: $status" "$change: 2"
		expect_match stderr 'g: the file changed'
		expect_empty stdout
	done
	ask_around pprof2csg -o g "$TESTS/data/small.pb"
	expect_equal "$status" 0
	expect_match stdout $'^hot\t1\t'
}

run_tests
