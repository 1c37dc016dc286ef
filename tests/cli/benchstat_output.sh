#!/bin/bash
# How benchstat shows its tables: the formats, and the choice and order of rows.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# runs NAME FIRST [UNIT]: six results, counting up from FIRST.
runs() {
	local i
	for i in 0 1 2 3 4 5; do printf 'Benchmark%s 1 %d %s\n' "$1" $(($2 + i)) "${3:-ns/op}"; done
}

suite() {
	{ runs Same 1000 "$@" && runs Down 2000 "$@" && runs Up 100 "$@"; } >old
	{ runs Same 1000 "$@" && runs Down 1000 "$@" && runs Up 150 "$@"; } >new
}

named() {
	runs "$1" 100 >old
	runs "$1" 200 >new
}

rows() {
	benchstat -format csv "$@" old new | tail -n +3 | cut -d, -f1 | xargs
}

test_ascii_tables_stay_aligned() {
	suite
	runs é 5000 | head -n 1 | tee -a old >>new
	run 0 benchstat -ascii old new
	expect_match stdout '^\\u00e9 +5\.000u \+/- inf \[1\] '
	expect_match stdout '^Same   +1\.00.u \+/-  0%  '
	expect_equal "$(grep -b -o 'inf' stdout | wc -l)" 2
	expect_equal "$(head -n 2 stdout | awk '{ print length }' | uniq | wc -l)" 1
	for format in text csv markdown json svg; do
		run 0 benchstat -ascii -format $format old new
		expect_no_match stdout '[^ -~]'
	done
}

test_rows_sort_by_which_way_is_worse() {
	suite
	expect_equal "$(rows -sort worst)" 'Up Same Down geomean'
	expect_equal "$(rows -sort best)" 'Down Same Up geomean'
	suite MB/s
	expect_equal "$(rows -sort worst)" 'Down Same Up geomean'
	refuses sort benchstat -sort sideways old new
}

test_changed_rows_keep_the_whole_geomean() {
	suite
	runs Gone 10 >>old
	expect_equal "$(rows -changed)" 'Down Up Gone geomean'
	benchstat -format csv old new | tail -n 1 >whole
	benchstat -format csv -changed old new | tail -n 1 | expect whole
}

test_intervals_follow_the_changes() {
	suite
	run 0 benchstat -intervals old new
	expect_match stdout '^Up .* \+48\.78% +\[\+4[0-8]\...%, \+5.\...%\] \(p=0\.002 n=6\)$'
	expect_match stdout '^geomean .* \[-[0-9.]+%, -[0-9.]+%\]$'
	run 0 benchstat -intervals -format csv old new
	expect_match stdout ',vs base,P,low,high$'
	expect_match stdout '^Up,.*,p=0\.002 n=6,\+4[0-8]\...%,\+5.\...%$'
}

test_odd_numbers_are_shown_rightly() {
	{ runs Below -14 x && echo 'BenchmarkNot 1 NaN x'; } >odd
	run 0 benchstat odd
	expect_match stdout '^Below +-11\.50 ± 22%'
	expect_match stdout '^Not +NaN ±'
	seq -f 'BenchmarkMany 1 %g x' 1000 1200 >old
	seq -f 'BenchmarkMany 1 %g x' 100 300 >new
	run 0 benchstat old new
	expect_match stdout '\(p=0\.000 n=201\)'
}

test_csv_notes_name_the_spreadsheet_cell() {
	seq -f 'BenchmarkA/c=%g 1 5 x' 8 >wide
	run 0 benchstat -format csv -col /c wide
	expect_match stderr '^AB3: need >= 6 samples'
	expect_match stderr '^AD3: all samples are equal'
}

test_csv_names_are_not_formulas() {
	for name in '=1+1' '@SUM(A1)' '+A1' '-A1' '-8' '=a,"b"'; do runs "$name" 1; done >old
	run 0 benchstat -format csv -- -O2=old
	expect_match stdout "^,'-O2,"
	sed -n '3,8s/,3\.5.*//p' stdout >names
	expect names <<-'END'
		'=1+1
		'@SUM(A1)
		'+A1
		'-A1
		-8
		"'=a,""b"""
	END
}

test_markdown() {
	named 'A|<b>*[x](y)_'
	runs '@name' 100 >>old
	run 0 benchstat -format markdown old new
	expect stdout <<-'END'
		| sec/op | old | new | vs base | P |
		| :-- | --: | --: | --: | :-- |
		| A\|\<b\>\*\[x\](y)\_ | 102.5n ± 2% | 202.5n ± 1% | **+97.56%** | p=0.002 n=6 |
		| `@name` | 102.5n ± 2% |  |  |  |
		| geomean | 102.5n | 202.5n | +97.56% |  ¹ |

		¹ benchmark set differs from baseline; geomeans may not be comparable
	END
}

# shellcheck disable=SC2016 # the backquotes are Markdown's
test_markdown_mentions_nobody() {
	named $'@team|#12::<T>\x7f'
	run 0 benchstat -format markdown old new
	expect_equal "$(tail -n 1 stdout | cut -d ' ' -f 2)" '`@`team\|`#`12`::`\<T\>\\x7f'
	named 'a::b<T>'
	run 0 benchstat -format markdown old new
	expect_match stdout '^\| `a::b<T>` \|'
}

test_json() {
	named 'A"\😀'
	echo 'BenchmarkOnce 1 5 ns/op' >>new
	for ascii in false true; do
		run 0 benchstat -ascii=$ascii -format json old new
		jq -c '.tables[0] | [.unit, .better, .columns[1].key],
			(.rows[0] | [.name, (.cells[1].change | .verdict, .ratio.low > 1.9, .p < 0.01)]),
			(.rows[1].cells | [.[0], .[1].n, .[1].value.high])' stdout >facts
		expect facts <<-'END'
			["sec/op","lower",{".file":"new"}]
			["A\"\\😀","worse",true,true]
			[null,1,null]
		END
	done
}

test_svg() {
	suite
	run 0 benchstat -format svg old new
	sed -n 's/^<g class="\([a-z]*\)"><path.*cx="\([0-9]*\).*/\2 \1/p' stdout | head -n 3 |
		sort -n | cut -d ' ' -f 2 | xargs >left_to_right
	expect left_to_right <<<'better same worse'
	named '<b>&'
	run 0 benchstat -format svg old new
	expect_match stdout '>&lt;b&gt;&amp;</text>'
	refuses 'no changes to plot' benchstat -format svg old
}

run_tests
