#!/usr/bin/env bash
# shellcheck disable=SC2016 # the commands are for benchrun's shell to expand
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# figures LABEL UNIT: that figure of each run in stdout.
figures() {
	awk -v name="variant=$1" -v unit="$2" '$1 ~ name "$" {
		for (i = 4; i <= NF; i += 2) if ($i == unit) print $(i - 1) }' stdout
}

# all_within LABEL UNIT LEAST MOST
all_within() {
	figures "$1" "$2" | awk -v least="$3" -v most="$4" '
		$1 < least || $1 > most { bad = 1 } END { exit bad || !NR }' ||
		fail "$2 of $1 is not from $3 to $4: $(cat stdout)"
}

# A command with a child that ignores SIGTERM in a session of its own. Both note their ids.
readonly STUBBORN='setsid sh -c "trap \"\" TERM; echo \$\$ >inner; exec sleep 60" & echo $$ >outer; wait'

gone() {
	[[ -s inner && -s outer && ! -e /proc/$(<inner) && ! -e /proc/$(<outer) ]]
}

test_rounds_are_shuffled_but_lines_keep_the_order_given() {
	run 0 benchrun -n 30 -w 2 --seed 1 z='echo z >>log' a='echo a >>log' m='echo m >>log'
	expect_empty stderr
	expect_equal "$(cut -d ' ' -f 1 stdout | cut -d = -f 2 | paste -d '' - - - | uniq -c | xargs)" '30 zam'
	expect_equal "$(wc -l <log)" 96
	expect_equal "$(paste -d '' - - - <log | sort -u | xargs)" 'amz azm maz mza zam zma'
	mv log first
	run 0 benchrun -n 30 -w 2 --seed 1 z='echo z >>log' a='echo a >>log' m='echo m >>log'
	expect log <first
}

test_benchstat_reads_the_lines() {
	benchrun -n 6 --name 'My job' slow='sleep 0.05' fast=true >results
	run 0 benchstat -col /variant -filter .unit:sec/op results
	expect_match stdout 'slow .* fast'
	expect_match stdout '^My_job .*\(p=[01]\.[0-9]+ n=6\)'
	# Load can only add to the time.
	benchstat -col /variant -filter .unit:sec/op -format json results |
		jq -e '.tables[0].rows[0].cells[0].value.low | . >= 0.05 and . < 1000'
}

test_labels_stay_text() {
	benchrun -n 1 -- gcc-12=true gcc-13=true -O2=true $'a/b c\nBenchmarkX 1 2 x=true' >results
	run 0 benchstat -col /variant -filter .unit:sec/op results
	expect_match stdout 'gcc-12 .* gcc-13 .* -O2 .* a_b_c_BenchmarkX_1_2_x '
	refuses "two commands have the label 'a_b'" benchrun 'a b=true' a/b=true
}

test_figures_are_the_commands_own() {
	run 0 benchrun -n 2 -p 'sleep 0.01' big='dd if=/dev/zero of=/dev/null bs=64M count=1' \
		idle='sleep 0.1' small=true
	all_within big peak-RSS-bytes/op 67108864 90000000
	[[ -n $SANITIZE ]] || all_within small peak-RSS-bytes/op 100000 1800000
	all_within idle ns/op 1e8 1e11
	all_within idle cpu-sec/op 0.000001 0.05
	all_within idle switches/op 1 1000
	expect_equal "$(paste <(figures big user-sec/op) <(figures big sys-sec/op) |
		awk '{ printf "%.6f\n", $1 + $2 }')" "$(figures big cpu-sec/op)"
}

test_counters_cover_each_run_and_no_preparation() {
	local touch_pages='awk "BEGIN { for (i = 0; i < 100000; i++) a[i] = i }"'
	benchrun -n 1 -e page-faults a=true >/dev/null 2>&1 || skip 'perf_event_open is denied'
	run 0 benchrun -n 4 -e page-faults,task-clock -p "$touch_pages" small=true "child=$touch_pages; :"
	all_within small page-faults/op 10 300
	all_within child page-faults/op 600 100000
	all_within small task-clock/op 1 1e10
}

test_a_missing_counter_is_an_error() {
	refuses no-such-event benchrun -e no-such-event a='touch ran'
	[[ ! -e ran ]]
	if benchrun -n 1 -e cycles a=true >stdout 2>stderr; then
		all_within a cycles/op 1 1e12
	else
		expect_match stderr cycles
		expect_empty stdout
	fi
}

test_a_plain_command_gets_no_shell() {
	printf '#!/bin/sh\nprintf "[%%s]" "$@" >words\n' >'my prog'
	chmod +x 'my prog'
	run 0 benchrun -n 1 --shell false a="'./my prog'  x=1 \"a 'b\" c\\ d '' '\$e;'#"
	expect_equal "$(<words)" "[x=1][a 'b][c d][][\$e;#]"
}

test_shell_syntax_works() {
	mkdir folder
	echo 'echo script >from-script' >script
	chmod +x script
	run 0 benchrun -n 1 a='X=1 printenv X >a' b='cd folder && echo "$PWD" | wc -l >../b' \
		c='cat <(echo {1..3}) &>c' d='exit 0' e=./script f='ls -d fol*' g='touch g # h' \
		h='X=/1 printenv X'
	expect_equal "$(cat a b c from-script | xargs)" '1 1 1 2 3 script'
	[[ -e g && ! -e h ]]
}

test_commands_do_not_read_our_input() {
	echo text | run 0 benchrun -n 1 a='cat >got'
	expect_empty got
}

test_prepare_runs_before_each_run_of_all_or_of_one() {
	run 0 benchrun -n 2 -p 'printf p >>log' -p cold='printf c >>log' cold='echo C >>log' \
		warm='echo W >>log'
	expect_equal "$(sort log | uniq -c | xargs)" '3 pW 3 pcC'
}

test_a_failure_stops_the_run_and_shows_stderr() {
	refuses "^benchrun: bad: .* status 3" benchrun ok='echo fine >&2' \
		bad='echo x >>log; printf "it %s\n" broke >&2; exit 3'
	expect_match stderr '^it broke$'
	expect_no_match stderr fine
	expect log <<<x
	refuses '^300000$' benchrun a='seq 300000 >&2; false'
	refuses 'was killed' benchrun a='kill -KILL $$'
	refuses 'cannot start: No such file' benchrun a=./absent
	refuses 'not found' benchrun a=no-such-program
	refuses "a: --prepare 'false' failed" benchrun -p false a=true
}

test_same_stdout() {
	run 0 benchrun -n 2 --same-output -p 'echo $$' a='seq 400000' b='seq 400000 | cat'
	run 1 benchrun --same-output a='seq 400000' b='seq 400001'
	expect_match stderr "stdout differs between 'a' and 'b'"
	expect_empty stdout
	run 1 benchrun --same-output a='echo $$'
	expect_match stderr "between two runs of 'a'"
}

test_same_files() {
	echo 1 >one
	run 0 benchrun --same-output=out a='cp one out' b='echo 1 >out; echo noise'
	run 1 benchrun --same-output=out a='cp one out' b='echo 2 >out'
	run 0 benchrun -n 2 '--same-output={label}.c' a='cp one a.c' b='cp one b.c'
	run 1 benchrun -n 2 '--same-output={label}.c' a='cp one a.c' b='echo 2 >b.c'
	refuses "'b' did not write it" benchrun --same-output=out a='cp one out' b=true
	refuses 'absent: .*No such file' benchrun --same-output=absent a=true
}

test_pinning() {
	local cpu
	cpu=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)
	run 0 benchrun -n 1 --cpu "$cpu" a='grep Cpus_allowed_list /proc/self/status | cut -f 2 >got'
	expect got <<<"$cpu"
	refuses 'names a CPU that is absent' benchrun --cpu "$cpu,1023" a=true
}

test_the_time_limit_keeps_whole_rounds() {
	run 0 benchrun -n 1000 -t 200ms a='sleep 0.02' b=true
	expect_match stderr 'time limit was reached'
	expect_equal "$(figures a ns/op | wc -l)" "$(figures b ns/op | wc -l)"
	(($(wc -l <stdout) >= 2 && $(wc -l <stdout) <= 20))
}

test_running_to_a_width() {
	run 0 benchrun --width 500% a=true b=true
	expect_match stderr '^benchrun: b / a: wall time .* 95% interval .* after [0-9]+ rounds'
	(($(wc -l <stdout) >= 20 && $(wc -l <stdout) < 2000))
	run 1 benchrun --width 0.0001% --width-of cpu -n 12 a=true b=true
	expect_match stderr 'not reached; raise -n'
	expect_equal "$(wc -l <stdout)" 24
}

test_a_timeout_ends_all_descendants() {
	# On a busy machine the timeout may come before there are any.
	for timeout in 500ms 2s 10s; do
		rm -f inner outer
		refuses 'ran past the --timeout' benchrun --timeout $timeout a="$STUBBORN"
		[[ -s inner && -s outer ]] && break
	done
	gone
}

test_an_interrupt_ends_all_descendants() {
	local status=0
	env --default-signal=INT benchrun a="$STUBBORN" >stdout &
	await test -s inner -a -s outer
	kill -INT $!
	wait $! || status=$?
	expect_equal $status 130
	gone
	expect_empty stdout
}

test_being_killed_ends_all_descendants() {
	benchrun a="$STUBBORN" &
	await test -s inner -a -s outer
	kill -KILL $!
	await gone
}

test_progress_shows_on_a_terminal() {
	command -v script >/dev/null || skip 'script is not installed'
	script -qec 'benchrun -n 3 a="sleep 0.11" >results' /dev/null >terminal </dev/null
	expect_match terminal '\[#+ +\] round 3'
	expect_equal "$(grep -c '^Benchmark' results)" 3
}

test_bad_arguments() {
	refuses 'at least one' benchrun
	refuses 'not LABEL=COMMAND' benchrun a=sleep 1
	refuses 'not LABEL=COMMAND' benchrun 'a= '
	refuses 'as in --same-output=FILE' benchrun --same-output out a=true
	refuses 'whole number' benchrun -n 0 a=true
	refuses 'a percentage' benchrun --width 0.02 a=true b=true
	refuses 'needs two commands' benchrun --width 2% a=true
	refuses 'a time such as' benchrun -t soon a=true
	refuses 'a list such as' benchrun --cpu 3-1 a=true
	refuses 'given twice' benchrun -e task-clock -e task-clock a=true
	refuses 'none of the labels' benchrun -p clod=./drop-caches cold=true
}

run_tests
