#!/bin/bash
# csgquery: path, top, callers, callees, tree, paths and info.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

make_graph() {
	pprof2csg -o g <<-'END'
		main;p.add;op;plus 6
		main;p.sub;op;minus 3
		main;q.add;q.add 1
	END
}

test_path_status_follows_the_verdicts() {
	make_graph
	run 0 csgquery path g 'p.add -> op -> plus' 'sub;op' q.add
	expect stdout <<-END
		hot	6	0.600000	p.add -> op -> plus
		hot	3	0.300000	sub;op
		hot	1	0.100000	q.add
	END
	run 1 csgquery path g 'p.add;op;minus' main
	expect stdout <<<$'cold\t0\t0.000000\tp.add;op;minus\nhot\t10\t1.000000\tmain'
	expect_empty stderr
	run 1 csgquery path --exact g sub
	refuses ambiguous csgquery path g main add
}

test_batch_reports_unknown_functions_once() {
	make_graph
	run 0 csgquery path g <<<$'absent\r\nop\r\n\r\nmain;absent\nother'
	expect_equal "$(cut -f 1,2 stdout | xargs)" 'cold 0 hot 9 cold 0 cold 0'
	expect stderr <<<"csgquery: g has no function for 'absent' and 1 more, which count as cold"
	run 1 csgquery path g main:3
	expect_match stderr 'no line numbers'
	run 2 csgquery path g <<<$'op\nadd'
	expect_match stderr "stdin:2: 'add' is ambiguous"
}

test_coprocess_gets_each_answer_at_once() {
	local weight pair to pid
	make_graph
	coproc csgquery path g
	to=${COPROC[1]} pid=$!
	for pair in op=9 minus=3 'plus;op=0'; do
		echo "${pair%=*}" >&"$to"
		read -r -t 20 -u "${COPROC[0]}" _ weight _
		expect_equal "$weight" "${pair#*=}"
	done
	exec {to}>&-
	wait "$pid"
}

test_printed_names_parse_back() {
	printf '%s 1\n' $'a\tb' 'c\n' 'x -> y' 'f:12' '"q' 'operator<' | pprof2csg -o g
	csgquery top --format tsv g | cut -f 3 >names
	csgquery path g <names >answers
	expect_equal "$(cut -f 1 answers | xargs)" 'hot hot hot hot hot hot'
	csgquery path g $'a\tb' 'c\n' 'x -> y' >answers
	cut -f 4 answers | csgquery path g | cut -f 1,2 | cmp - <(cut -f 1,2 answers)
}

test_top_sorts_and_limits() {
	make_graph
	run 0 csgquery top --format tsv -n 3 g
	expect stdout <<<$'6\t6\tplus\n3\t3\tminus\n1\t1\tq.add'
	run 0 csgquery top --format tsv --sort total -n 2 g
	expect stdout <<<$'0\t10\tmain\n0\t9\top'
	run 0 csgquery top g
	expect_match stdout '^ +6 +60.00% +6 +60.00% +plus$'
}

test_path_thresholds() {
	printf '%s\n' 'a;b 60' 'a;c 33' 'a;d 7' | pprof2csg -o g
	verdicts() { csgquery path "$@" g <<<$'b\nc\nd' | cut -f 1 | xargs; }
	expect_equal "$(verdicts --min-weight 33)" 'hot hot cold'
	expect_equal "$(verdicts --min-share 7%)" 'hot hot hot'
	expect_equal "$(verdicts --min-share 0.34)" 'hot cold cold'
	expect_equal "$(verdicts --cumulative 60%)" 'hot cold cold'
	expect_equal "$(verdicts --cumulative 61%)" 'hot hot cold'
	refuses 'such as 5%' csgquery path --min-share 5 g a
	refuses "is in 'count'" csgquery path --min-weight 1ms g a
	refuses 'takes a weight' csgquery path --min-weight 1x g a
}

test_weight_threshold_converts_units() {
	need_corpus
	pprof2csg -o g "$CORPUS/pprof/go-cpu-proposal-example.pb.gz"
	run 0 csgquery path --min-weight 0.15s g scalarAdd
	run 1 csgquery path --min-weight 151ms g scalarAdd
	refuses "is in 'nanoseconds'" csgquery path --min-weight 1KiB g scalarAdd
}

test_unknown_name_brings_near_ones() {
	printf '%s 1\n' 'pkg.parseHeader' 'ns::parse_body(int)' | pprof2csg -o g
	run 1 csgquery path g prasehEader:12
	expect_match stderr '^  pkg.parseHeader$'
	expect_no_match stderr body
	for verb in callers callees tree paths; do
		refuses '^  ns::parse_body\(int\)$' csgquery $verb g parse_body
	done
}

test_top_filters_say_what_they_left_out() {
	make_graph
	run 0 csgquery top --format tsv --focus '^op$' --ignore minus --hide 'plus|main' g
	expect stdout <<<$'6\t6\top\n0\t6\tp.add'
	expect stderr <<-END
		csgquery: --focus left out 1 (10.00%)
		csgquery: --ignore left out 3 (30.00%)
		csgquery: --hide gave to callers 6 (60.00%)
	END
	run 0 csgquery top --format tsv --by module --ignore absent g
	expect stdout <<<$'10\t10\t[unknown]'
	expect_match stderr 'ignore matches no'
	refuses '[-]-hide' csgquery top --hide '(' g
}

test_callers_and_callees_keep_the_context() {
	make_graph
	run 0 csgquery callers --format tsv --depth 2 g 'op;minus'
	expect stdout <<<$'3\t3\t0\top;minus\t0\t0\n3\t3\t0\tp.sub\t1\t0\n3\t3\t0\tmain\t2\t0'
	run 0 csgquery callees --format tsv g 'p.add;op'
	expect_equal "$(cut -f 2,4 stdout | xargs)" '6 p.add;op 6 plus'
	run 0 csgquery callees --format tsv -n 1 g op
	expect_equal "$(cut -f 2,4 stdout | xargs)" '9 op 6 plus'
	expect_match stderr 'left out 1 lighter call$'
	run 1 csgquery callers g 'p.add;op;minus'
	refuses 'needs GRAPH PATH' csgquery callers g
}

test_tree_is_indented_and_trimmed() {
	make_graph
	run 0 csgquery tree --min-share 30% --depth 3 g
	expect stdout <<-END
		self  self_share  total  total_share  line  name
		   0       0.00%     10      100.00%        [all]
		   0       0.00%     10      100.00%          main
		   0       0.00%      6       60.00%            p.add
		   0       0.00%      6       60.00%              op
		   0       0.00%      3       30.00%            p.sub
		   0       0.00%      3       30.00%              op
	END
}

test_paths_by_count_and_cumulative_share() {
	make_graph
	run 0 csgquery paths --format tsv --depth 2 --cumulative 90% g
	expect stdout <<<$'6\top -> plus\n3\top -> minus'
	run 0 csgquery paths --format json --depth 0 -n 1 g p.sub
	expect_match stdout '"self":3,"self_share":0.300000,"cumulative":1.000000,"path":"main -> p.sub -> op -> minus"'
	printf 'f(;%s;g) 1\n' $'a\tb' 'c\n' 'x -> y' 'f:12' '"q' 'operator<' 'a@b' | pprof2csg -o g
	csgquery paths --format tsv g | cut -f 2 | csgquery path g >answers
	expect_equal "$(cut -f 2 answers | xargs)" '1 1 1 1 1 1 1'
}

test_graph_may_be_piped_or_compressed() {
	make_graph
	csgquery top g >want
	zstd <g | csgquery top - | cmp - want
	csgquery top <(gzip <g) | cmp - want
	refuses 'paths as arguments' csgquery path - <g
}

test_version_1_graph_still_answers() {
	local graph=$TESTS/data/version1.csg
	run 0 csgquery path "$graph" 'main:+2 -> mid:5 -> leaf'
	expect_match stdout $'^hot\t30\t0.750000\t'
	run 0 csgquery top --format tsv --column a "$graph"
	expect stdout <<<$'3\t3\tleaf\n1\t4\tmain\n0\t3\tmid'
	run 0 csgquery export --format folded "$graph"
	expect stdout <<<$'main 10\nmain;mid;leaf 30'
	run 0 csgquery info --format tsv "$graph"
	expect_match stdout $'^default_column\t40\tb/n$'
}

test_damaged_graph_gives_no_answer() {
	make_graph
	head -c -9 g >short
	{ head -c 300 g && printf '\252' && tail -c +302 g; } >changed
	{ head -c 8 g && printf '\2' && tail -c +10 g; } >newer
	echo 'main 1' >text
	for file in short changed newer text; do
		refuses "^csgquery: $file: offset [0-9]+: " csgquery path $file main
		refuses "$file: offset" csgquery top $file
		refuses "$file: offset" csgquery info $file
	done
}

test_failed_write_is_trouble_and_closed_pipe_is_quiet() {
	make_graph
	refuses 'cannot write' bash -c 'csgquery path g main >/dev/full'
	run 0 bash -c 'yes main 2>/dev/null | csgquery path g | head -n 1'
	expect_empty stderr
}

test_usage() {
	make_graph
	run 0 csgquery --help
	expect_match stdout '^usage: csgquery'
	run 0 csgquery top --help
	expect_match stdout '^usage: csgquery top'
	run 0 csgquery -n 1 --sort name top g
	expect_match stdout 'main$'
	run 0 csgquery --version
	expect_match stdout '^csgquery .* [0-9]+\.[0-9]+'
	refuses 'csgquery --help' csgquery
	refuses "not 'nonsense'" csgquery nonsense g
	refuses 'needs a graph' csgquery top
	refuses 'does not take --sort' csgquery info --sort name g
	refuses 'whole number' csgquery top -n -1 g
	refuses 'there are samples/count' csgquery top --column cpu g
}

run_tests
