#!/usr/bin/env bash
# benchstat against what Go's printed, and against the right answer where that is wrong.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# run_case NAME STATUS: leaves stdout and stderr, and sets $go to the stem of Go's two files.
run_case() {
	local arguments
	need_corpus
	go=$CORPUS/benchstat/expected/$1
	arguments=$(awk -F '\t' -v name="$1" '$1 == name { print $2; found = 1 } END { exit !found }' \
		"$CORPUS/benchstat/cases.tsv")
	run "$2" env -C "$CORPUS/benchstat/inputs" sh -c "benchstat $arguments"
}

# Copies stdout, with Go's digits for each CSV geomean that is within 1e-12 of them.
forgive_geomeans() {
	awk -F , -v OFS=, -v go="$go.stdout" '{ getline line <go } $1 == "geomean" {
		split(line, want)
		for (i = 2; i <= NF; i++)
			if ($i ~ /^[0-9][0-9.e+-]*$/ && want[i] > 0 && ($i / want[i] - 1) ^ 2 < 1e-24)
				$i = want[i]
	} 1' stdout
}

test_ordinary_cases() {
	local name names
	need_corpus
	mapfile -t names < <(tail -n +2 "$CORPUS/benchstat/cases.tsv" | cut -f 1 |
		grep -vE '^(quirk-|err-|usage-|input-empty|input-nonfinite)')
	((${#names[@]} > 50)) || fail "too few cases"
	for name in "${names[@]}" quirk-header-overflow; do
		run_case "$name" 0
		forgive_geomeans >"$name.stdout"
		expect "$name.stdout" <"$go.stdout"
		expect stderr <"$go.stderr"
	done
}

test_errors_give_status_2() {
	local name
	for name in alpha-range filter-list filter-paren projection-order projection-unit; do
		run_case "err-$name" 2
		expect stderr <"$go.stderr"
		expect_empty stdout
	done
	run_case err-format 2
	expect_match stderr '^benchstat: -format .*text.*csv'
	run_case err-missing-file 2
	expect_match stderr 'absent.txt: .*No such file'
	expect_empty stdout
	run_case input-empty 2
	expect_match stderr 'no benchmark results in empty.txt'
	run_case usage-no-inputs 2
	expect_match stderr '^Usage: benchstat'
	run_case usage-unknown-flag 2
	expect_equal "$(head -n 1 stderr)" "$(head -n 1 "$go.stderr")"
}

test_long_lines_and_utf16_are_read() {
	run_case err-long-line 0
	expect_match stdout '^A +1\.[0-9]+n '
	run_case quirk-utf16-silent 0
	expect_match stdout '^A +4\.968n ± 3%$'
}

test_p_values_with_ties_do_not_depend_on_order() {
	local name
	for name in quirk-ties-unequal quirk-ties-unequal-swapped; do
		run_case $name 0
		grep -o 'p=[0-9.]*' stdout | paste -s -d ' ' >p-values
		expect p-values <<<'p=0.667 p=0.286 p=0.357 p=0.022'
	done
}

test_tiny_p_value_of_a_decrease_is_shown() {
	run_case quirk-p-underflow 0
	sed 's/(n=100)/(p=0.000 n=100)/' "$go.stdout" | expect stdout
}

test_range_of_a_negative_median() {
	run_case quirk-negative-range 0
	expect_match stdout '^A +-12.50 ± 20%$'
}

test_zero_is_tidied() {
	run_case quirk-zero-not-tidied 0
	expect_no_match stdout 'gc-ns/op|MB/s'
	expect_match stdout '^A +2\.500n '
}

test_csv_columns_past_z() {
	run_case quirk-csv-column-letters 0
	sed -E 's/^B([A-Z])/A\1/' "$go.stderr" | expect stderr
}

test_nan() {
	run_case input-nonfinite 0
	expect_match stdout '^NaN +NaN ± '
	expect_no_match stdout NaNn
}

run_tests
