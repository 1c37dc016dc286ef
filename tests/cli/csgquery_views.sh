#!/bin/bash
# csgquery: contexts, targets, lines, diff and graph.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

make_graph() {
	pprof2csg -o g <<-'END'
		main;add;wrap;op;plus 600
		main;sub;wrap;op;minus 300
		main;rare;pick;x 2
		main;odd;pick;y 2
	END
}

make_proposal() {
	need_corpus
	pprof2csg -o g "$CORPUS/pprof/go-cpu-proposal-example.pb.gz"
}

test_contexts_look_past_a_wrapper_and_ignore_few_samples() {
	make_graph
	run 0 csgquery contexts --format tsv g
	cut -f 2- stdout | sort >rows
	expect rows <<-END
		op -> minus	300	300	sub -> wrap -> op -> minus	0	600	add -> wrap -> op -> minus
		op -> plus	600	600	add -> wrap -> op -> plus	0	300	sub -> wrap -> op -> plus
	END
	run 0 csgquery contexts --depth 1 --format json g
	expect stdout <<<'[]'
	expect_match stderr 'more than chance'
}

test_context_paths_parse_back_to_their_weights() {
	need_corpus
	pprof2csg -o g "$CORPUS/pprof/go-cpu-compiler.pb.gz"
	csgquery contexts -n 0 --format tsv g | awk -F '\t' '{ print $3 "\t" $5 "\n" $6 "\t" $8 }' >want
	(($(wc -l <want) > 100))
	cut -f 2 want | csgquery path g | cut -f 2,4 | expect want
}

test_contexts_find_the_example_of_the_proposal() {
	make_proposal
	run 0 csgquery contexts g
	expect_match stdout 'hot .*100.00%.*AddVectorHead:15 -> .*scalarOp:25 -> .*scalarAdd'
	expect_match stdout 'cold .* 0.00%.*SubVectorHead:19 -> .*scalarOp:25 -> .*scalarAdd'
}

test_targets_say_where_a_call_could_be_direct() {
	need_corpus
	pprof2csg -o g "$CORPUS/pprof/go-cpu-compiler.pb.gz"
	run 0 csgquery targets --direct --format tsv g
	expect_match stdout $'always\tinferred\t\truntime.systemstack:513\truntime.gcBgMarkWorker.func2$'
	expect_match stdout $'here\tinferred\truntime.wbBufFlush:180\t.*\truntime.wbBufFlush.func1$'
	expect_no_match stdout $'\t-\t'
	run 0 csgquery targets -n 1 g
	expect_match stdout '22.18%  - .*Compile:97 -> .*regalloc$'
	expect_no_match stdout systemstack
}

test_targets_are_not_guessed_without_lines() {
	pprof2csg -o g <<<$'f;a 50\nf;b 50'
	run 0 csgquery targets --format tsv g
	expect_empty stdout
	expect_match stderr 'no line with several callees'
}

test_lines_show_source_in_a_context() {
	make_proposal
	run 0 csgquery lines --format tsv g scalarOp
	expect_equal "$(cut -f 1-4 stdout | xargs)" '0 150000000 25 0 110000000 27'
	expect_match stderr 'no source'
	mkdir src
	seq -f $'line%g\r' 40 >src/context_sensitive_inline_test.go
	run 0 csgquery lines --source src g 'SubVectorHead -> scalarOp'
	expect_match stdout '110ms +26.83% +27  line27$'
	expect_match stdout '\. +25  line25$'
	expect_no_match stdout line28
	seq 5 >src/context_sensitive_inline_test.go
	run 0 csgquery lines --source src g scalarOp
	expect_match stderr 'has no line 27'
	expect_match stdout '110ms +26.83% +27$'
}

test_lines_without_line_numbers() {
	make_graph
	run 0 csgquery lines --format tsv g 'sub;wrap'
	expect stdout <<<$'0\t300\t0\t\t'
	run 1 csgquery lines g 'sub;plus'
	refuses absent csgquery lines g absent
}

test_diff_is_normalised() {
	pprof2csg -o old <<<$'m;a;x 5\nm;b;x 5'
	pprof2csg -o twice old old
	pprof2csg -o new <<<$'m;a;x 10\nm;b;x 6\nm;c 4'
	run 0 csgquery diff --format tsv old twice
	expect_empty stdout
	run 0 csgquery diff --format tsv --absolute -n 1 old twice
	expect stdout <<<$'10\t20\t1.000000\t10\t20\t1.000000\tx'
	run 0 csgquery diff --format tsv --by path old new
	expect stdout <<<$'5\t6\t-0.200000\t5\t6\t-0.200000\tm -> b -> x'
	run 0 csgquery diff old - <new
	expect_match stdout '0 +4 +20.00% .* c$'
	pprof2csg -o cpu "$TESTS/data/small.pb"
	refuses 'no column' csgquery diff cpu old
}

test_graph_joins_what_it_trims() {
	make_graph
	run 0 csgquery graph --format tsv -n 3 g
	expect stdout <<-END
		600	0	0	skip	main	plus
		300	0	0	skip	main	minus
	END
	run 0 csgquery graph g sub
	expect_match stdout 'op.ntotal 300 '
	expect_no_match stdout plus
}

test_graph_tags_edges_with_lines() {
	make_proposal
	run 0 csgquery graph g
	expect_match stdout '<15, 25> 150ms'
}

test_names_stay_text_in_dot() {
	command -v dot >/dev/null || skip "no Graphviz"
	printf '%s 1\n' 'a"]b\N' '<b>&lt' $'bad\xff\x01' "end\\" | pprof2csg -o g
	csgquery graph g >g.dot
	run 0 dot -Tsvg g.dot
	expect_empty stderr
	expect_match stdout '>a&quot;]b\\N<'
	expect_match stdout '>&lt;b&gt;&amp;lt<'
	expect_match stdout '>end\\<'
}

test_paths_in_tsv_parse_back() {
	local verb name='T[struct { A "json:\"a\"" }].f'
	printf '%s\n' "hot;$name;pkg.(*T).g 100" "cold;$name;other 100" | pprof2csg -o g
	echo 'main 1' | pprof2csg -o old
	csgquery contexts --format tsv g | cut -f 5 >contexts.tsv
	csgquery diff --by path --format tsv old g | cut -f 7 >diff.tsv
	csgquery paths --format tsv g | cut -f 2 >paths.tsv
	for verb in contexts diff paths; do
		expect_match $verb.tsv ' -> pkg\.\(\*T\)\.g$'
		expect_equal "$(csgquery path g <$verb.tsv | cut -f 1,2 | sort -u)" $'hot\t100'
	done
}

test_deep_recursion_counts_once() {
	awk 'BEGIN { for (i = 0; i < 50000; i++) printf "f;g;f;h;"; print "f 7" }' | pprof2csg -o g
	run 0 csgquery lines --format tsv g f
	expect stdout <<<$'7\t7\t0\t\t'
	expect_equal "$(csgquery graph --format tsv g | cut -f 1 | xargs)" '7 7 7 7'
	run 0 csgquery contexts --format tsv g
	expect_empty stdout
}

test_following_a_recursion_keeps_one_level_in_memory() {
	[[ -z ${SANITIZE:-} ]] || skip "ulimit -v does not go with sanitizers"
	awk 'BEGIN { for (i = 0; i < 4000; i++) printf "f;"; print "f 7" }' | pprof2csg -o g
	ulimit -v 60000
	expect_equal "$(csgquery callers --depth 0 --format tsv g f | wc -l)" 4001
}

test_focus_counts_the_samples_without_frames_as_left_out() {
	# A pprof with the column n/n, and one sample of 5 that has no location.
	printf '\012\004\010\001\020\001\022\002\020\005\062\000\062\001n' | pprof2csg -o g
	run 0 csgquery top --focus f g
	expect_match stderr 'focus left out 5 '
}

run_tests
