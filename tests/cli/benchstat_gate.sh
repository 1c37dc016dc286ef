#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# runs NAME UNIT FIRST [COUNT]: that many results, rising by 1 from FIRST.
runs() {
	seq -f "Benchmark$1 1 %.0f $2" "$3" $(($3 + ${4:-10} - 1))
}

test_ties_with_unequal_sizes() {
	printf 'BenchmarkA 1 %s ns/op\n' 1 1 2 2 2 >old
	printf 'BenchmarkA 1 %s ns/op\n' 1 1 1 >new
	run 0 benchstat old new
	expect_match stdout '~ \(p=0.357 n=5\+3\)'
	run 0 benchstat new old
	expect_match stdout '~ \(p=0.357 n=3\+5\)'
}

test_threshold() {
	runs A ns/op 1000 >old
	runs A ns/op 1050 >new
	run 1 benchstat -fail-if 'sec/op>2%' old new
	expect stderr <<<'benchstat: regression: A (new, sec/op): +4.98% at p=1.1e-05, and the limit is 2%'
	expect_match stdout '\+4.98%'
	run 1 benchstat -fail-if ' ns/op > 4.9 % ' old new
	run 0 benchstat -fail-if 'ns/op>5%' old new
	expect_empty stderr
	run 0 benchstat -fail-if 'sec/op>0' new old
}

test_every_rule_counts() {
	{ runs A ns/op 1000 && runs A B/op 1000; } >old
	{ runs A ns/op 1000 && runs A B/op 1050; } >new
	run 0 benchstat -fail-if 'sec/op>2%' old new
	run 1 benchstat -fail-if 'B/op>2%' -fail-if 'sec/op>2%' old new
	run 1 benchstat -fail-if 'sec/op>2%,B/op>2%' old new
}

test_direction() {
	{ runs A MB/s 1050 && runs A score 1050; } >old
	{ runs A MB/s 1000 && runs A score 1000; } >new
	run 1 benchstat -fail-if 'MB/s>2%' old new
	run 0 benchstat -fail-if 'MB/s>2%' new old
	refuses 'which way is worse for score' benchstat -fail-if 'score>2%' old new
	echo 'Unit score better=higher' >>new
	run 1 benchstat -fail-if 'score>2%' old new
	echo 'Unit MB/s better=lower' >>new
	run 0 benchstat -fail-if 'B/s>2%' old new
}

test_bad_rules() {
	runs A ns/op 1000 >old
	for rule in '' sec/op 'sec/op>2' '>2%' 'sec/op<2%' 'sec/op>-2%' 'sec/op>nan%' 'sec/op>2%,'; do
		refuses 'is not a rule' benchstat -fail-if "$rule" old old
	done
	refuses 'two thresholds' benchstat -fail-if 'sec/op>2%,ns/op>3%' old old
	refuses 'no result has the unit secs/op' benchstat -fail-if 'secs/op>2%' old old
	refuses 'needs -fail-if' benchstat -strict old old
	refuses 'holm or none' benchstat -correction other old old
}

test_too_few_samples() {
	runs A ns/op 1000 3 >old
	runs A ns/op 2000 3 >new
	run 2 benchstat -fail-if 'sec/op>2%' old new
	expect_match stderr '3\+3 samples are too few for 1 comparison; take at least 4'
	run 2 benchstat -strict -fail-if 'sec/op>200%' old new
	expect_match stderr 'too few samples for an interval'
}

test_correction() {
	{ runs A ns/op 1000 4 && runs B ns/op 1000 4; } >old
	{ runs A ns/op 2000 4 && runs B ns/op 1000 4; } >new
	run 2 benchstat -fail-if 'sec/op>2%' old new
	expect_match stderr 'too few for 2 comparisons; take at least 5'
	expect_match stderr 'not counted: A .*p=0.057'
	expect_match stdout '% \(p=0.029'
	run 1 benchstat -correction none -fail-if 'sec/op>2%' old new
	run 0 benchstat -correction holm old new
	expect_match stdout '~ \(p=0.057'
}

test_missing_and_new_benchmarks() {
	runs A ns/op 1000 >one
	{ cat one && runs B ns/op 1000; } >two
	run 2 benchstat -fail-if 'sec/op>2%' two one
	expect_match stderr 'missing: B \(one, sec/op\)'
	run 0 benchstat -fail-if 'sec/op>2%' one two
	expect_match stderr 'not checked: B'
	expect_match stdout 'benchmark set differs'
}

test_missing_and_new_packages() {
	{ echo 'pkg: a' && runs A ns/op 1000; } >one
	{ cat one && echo 'pkg: b' && runs B ns/op 1000; } >two
	run 2 benchstat -fail-if 'sec/op>2%' two one
	expect_match stderr 'missing: B \(b, one, sec/op\)'
	run 0 benchstat -fail-if 'sec/op>2%' one two
}

test_nothing_to_compare() {
	{ echo 'cpu: x' && runs A ns/op 1000; } >old
	{ echo 'cpu: y' && runs A ns/op 2000; } >new
	echo PASS >empty
	run 2 benchstat -fail-if 'sec/op>2%' old
	expect_match stderr 'nothing to compare'
	run 2 benchstat -fail-if 'sec/op>2%' old new
	run 1 benchstat -ignore cpu -fail-if 'sec/op>2%' old new
	run 2 benchstat -fail-if 'sec/op>2%' old old empty
	expect_match stderr empty
}

test_nan_and_malformed_lines() {
	runs A ns/op 1000 >old
	{ cat old && echo 'BenchmarkA 1 NaN ns/op'; } >nan
	{ cat old && echo 'BenchmarkA 1 1x ns/op'; } >bad
	run 2 benchstat -fail-if 'sec/op>2%' old nan
	expect_match stderr 'cannot tell: A .*NaN'
	run 0 benchstat old bad
	run 2 benchstat -fail-if 'sec/op>2%' old bad
	expect_match stderr 'bad:11'
}

test_exact_units_and_zero() {
	{ echo 'Unit text-bytes assume=exact' && runs A text-bytes 100 1; } >old
	runs A text-bytes 102 1 >new
	run 0 benchstat -fail-if 'text-bytes>2%' old new
	run 1 benchstat -fail-if 'text-bytes>1.9%' old new
	printf 'BenchmarkA 1 0 allocs/op\n%.0s' {1..6} >none
	printf 'BenchmarkA 1 1 allocs/op\n%.0s' {1..6} >some
	run 0 benchstat -strict -fail-if 'allocs/op>0%' none none
	run 1 benchstat -fail-if 'allocs/op>50%' none some
	expect_match stderr '\+Inf%'
}

test_strict() {
	{ runs A ns/op 100 && runs A MB/s 100; } >old
	run 0 benchstat -fail-if 'sec/op>1%' old old
	for unit in sec/op B/s; do
		run 1 benchstat -strict -fail-if "$unit>1%" old old
		expect_match stderr 'not proven: A'
		run 0 benchstat -strict -fail-if "$unit>4%" old old
	done
}

run_tests
