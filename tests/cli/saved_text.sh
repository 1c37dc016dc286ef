#!/usr/bin/env bash
# Text as editors, Windows and spreadsheets save it gives the result of clean text.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

DATA=$TESTS/data

crlf() { sed 's/$/\r/'; }
marked() { printf '\357\273\277' && cat; }
unended() { head -c -1; }
padded() { printf '\n' && cat && printf '\n\n'; }
utf16() { crlf | marked | iconv -f UTF-8 -t UTF-16LE; }

# Each row is a sample and a command that reads `in`, by name or as standard input.
make_cases() {
	printf 'main;café 3\nmain;解析 4\n' >folded
	printf 'a 1 1.000000: 5 cycles:\n\t1 café (x)\n\t2 main (x)\n' >script
	printf '@[\n    café+1\n    main+2\n]: 4\n' >bpftrace
	printf 'CPU ID FUNCTION:NAME\n\n    a`café+0x1\n    main\n      4\n' >dtrace
	printf 'Thread 1 (Thread 0x1 (LWP 1) "a"):\n#0  café () at a.c:1\n#1  0x02 in main () at a.c:2\n' >gdb
	printf 'Analysis of sampling a (pid 1) every 1 millisecond\nCall graph:\n    2 Thread_1\n      2 café  (in a) + 1  [0x1]\n\nTotal number in stack (recursive counted multiple, when >=5):\n' >sample
	printf 'alloc;Café 2\n# bytes Café 64\n' >spinel
	printf 'café\tCafé#new\n/^解/\t解析器\n' >map
	printf '{"symbols": [\n{"c":"café","ruby":"Café#new"}]}\n' >symbols
	printf 'main;café\n解析\n' >paths
	printf 'folded\nspinel\n' >list
	printf 'BenchmarkCafé 1 1.5 ns/op\nBenchmarkCafé 1 2.5 ns/op\n' >results
	pprof2csg -o g folded
	printf '%s foldstacks in\n' folded script bpftrace dtrace gdb sample spinel
	printf '%s spanstat in\n' "$DATA"/{scopes.log,trace.json}
	printf '%s benchstat in\n' results "$DATA"/{hyperfine,google-benchmark,benchmarkdotnet}.json \
		"$DATA"/{columns.csv,perf-stat.csv,size.txt}
	printf '%s rename_folded\n' map symbols
	printf '%s\n' 'folded flamesvg --minwidth 0.5 in' 'folded symmap map' 'paths csgquery path g' \
		'list pprof2csg --files-from in'
}

rename_folded() {
	symmap in <folded
}

# same_after SAMPLE COMMAND FILTER...
same_after() {
	local filter
	cp "$1" in
	$2 <in >want
	[[ -s want ]] || fail "$2 gives nothing for $1"
	for filter in "${@:3}"; do
		$filter <"$1" >in
		$2 <in >stdout
		cmp stdout want || fail "$2 differs for $1 after $filter"
	done
}

test_line_ends_marks_and_blank_lines() {
	local sample command
	make_cases >cases
	while read -r sample command; do
		same_after "$sample" "$command" crlf marked unended padded utf16
	done <cases
}

test_locale_with_a_decimal_comma() {
	local sample command
	localedef -i de_DE -f ISO-8859-1 ./de 2>/dev/null || skip "cannot make a locale"
	expect_equal "$(LOCPATH=$PWD LC_ALL=de env printf %.1f 1)" 1,0
	make_cases >cases
	while read -r sample command; do
		cp "$sample" in
		$command <in >want
		LOCPATH=$PWD LC_ALL=de $command <in | cmp - want
	done <cases
	LOCPATH=$PWD LC_ALL=de run 0 benchrun -q -n 1 -w 0 --confidence 0.9 a=true
	expect_no_match stdout '^Benchmark.*[0-9],[0-9]'
}

test_lone_carriage_returns_are_named() {
	tr '\n' '\r' <"$DATA/scopes.log" | refuses 'LF or CRLF' spanstat
	printf 'a 1\rb 1\r' | refuses 'LF or CRLF' foldstacks
	printf 'main\rleaf\r' | refuses 'LF or CRLF' csgquery path "$DATA/version1.csg"
}

commas() { tr -d ' ' | tr '\t' ,; }
semicolons() { tr -d ' ' | tr '\t' ';'; }
quoted() { sed 's/[^,]*/"&"/g'; }
quoted_commas() { commas | quoted; }
shortened() { sed -E 's/\.([0-9]*[1-9])?0+\b/.\1/g; s/\.(,|$)/\1/g'; }
continental() { shortened | tr ,. ';,'; }

test_results_saved_by_a_spreadsheet() {
	printf '%7s\t%7s\t%7s\t%7s\t%7s\t%s\n' text data bss dec hex filename 1942 608 8 2558 9fe a \
		488 0 0 488 1e8 b.o >size
	same_after size 'benchstat in' commas semicolons quoted_commas
	printf '%s\n' '9.80,msec,task-clock,9807827,100.00,0.350,CPUs utilized' \
		'3,,context-switches,9807827,100.00,0.000,/sec' '175,,cycles,4807827,49.90,,' >counters
	same_after counters 'benchstat in' shortened quoted continental
	expect_match want 'cycles/op'
	sed -i '3s/.*/175,,cycles,"4,807,827",100.00,0.350,GHz/' counters
	run 0 benchstat counters
	expect_no_match stdout cycles
	expect_match stderr 'counters:3: left out'
}

run_tests
