#!/usr/bin/env bash
# benchstat's command line, and Go's format as it gets saved.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# results VALUE...
results() {
	printf 'BenchmarkA-8 100 %s ns/op\n' "$@"
}

test_files_saved_on_windows_give_the_same_table() {
	local encoding
	{ echo 'cpu: Ryzen™' && results 1 2 3; } >clean
	benchstat x=clean >want
	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		{ printf '\xef\xbb\xbf' && sed 's/$/\r/' clean; } | iconv -f UTF-8 -t $encoding >saved
		run 0 benchstat x=saved
		expect stdout <want
	done
}

test_cr_alone_is_refused() {
	results 1 2 | tr '\n' '\r' >a
	refuses 'a: the lines end in CR alone' benchstat a
}

test_flags_and_labels() {
	results 1 >a
	run 0 benchstat --format text -format=csv -- a x=- a < <(results 2)
	expect_match stdout '^,a#0,,x,,,,a#1,,,$'
	refuses '^flag needs an argument: -row' benchstat -row
	refuses '^bad flag syntax: ---row' benchstat ---row
	refuses '^invalid value "x" for flag -alpha: parse error' benchstat -alpha x -
}

test_malformed_line_warns() {
	results 1 1,5 >a
	run 0 benchstat a
	expect stderr <<<'a:2: parsing measurement: invalid syntax'
	expect_match stdout '^A-8 +1\.000n'
}

test_nothing_to_show() {
	results 1 >a
	echo PASS >b
	refuses 'no benchmark results in b' benchstat b
	refuses 'no result matches' benchstat -filter .name:B a
	run 0 benchstat a b
	expect_match stderr 'b: no benchmark results'
}

test_rows_that_the_baseline_lacks_warn() {
	results 1 >a
	{ results 1 && echo 'BenchmarkB 1 1 ns/op'; } >b
	run 0 benchstat a b
	expect_match stdout 'benchmark set differs from baseline'
}

test_comparison_with_nan_ends() {
	results 1 NaN 3 >a
	results 1 2 3 >b
	run 0 timeout 10 benchstat a b
	expect_match stdout '^A-8 +NaN '
}

test_failed_write_is_trouble() {
	results 1 >a
	run 2 sh -c 'benchstat a >/dev/full'
}

run_tests
