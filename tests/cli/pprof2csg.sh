#!/bin/bash
# pprof2csg: what it reads, what it refuses, and how it writes.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

stacks() {
	printf 'main;parse;lex 3\nmain;eval 5\n'
}

test_files_pipes_and_compression_give_one_graph() {
	stacks >in
	run 0 pprof2csg -o want in
	expect_empty stdout
	expect_empty stderr
	pprof2csg <in | cmp - want
	gzip <in | pprof2csg - | cmp - want
	zstd <in | pprof2csg --from folded | cmp - want
	pprof2csg <(tail -n 1 in) <(head -n 1 in | pprof2csg) | cmp - want
	printf '\357\273\277# note\r\n\r\nmain;eval\t5.0 \r\nmain;parse;lex 3' | pprof2csg | cmp - want
}

test_bad_input_is_located() {
	refuses 'absent: cannot open' pprof2csg absent
	refuses 'stdin: offset 0: .*empty' pprof2csg </dev/null
	refuses 'stdin: offset 0: .*known formats' pprof2csg <<<'some words'
	refuses 'stdin:2: .*no weight' pprof2csg <<<$'a 1\na;b'
	refuses "stdin:1: .*'1.5'" pprof2csg <<<'a 1.5'
	refuses 'stdin:2: .*64 bits' pprof2csg <<<$'a 9223372036854775807\nb 1'
	refuses 'stdin:1: .*carriage return' pprof2csg <<<$'a 1\rb 2'
	refuses 'stdin:1: .*carriage return' pprof2csg <<<$'app 7 1.0: 5 cycles: \r\t1 f (/a)\r'
	refuses 'unknown format' pprof2csg --from nonsense
}

test_damaged_input_leaves_no_output() {
	stacks | gzip >whole.gz
	head -c -5 whole.gz >cut.gz
	head -c -1 "$TESTS/data/version1.csg" >cut.csg
	head -c 50 "$TESTS/data/small.pb" >cut.pb
	{ head -c 8 cut.csg && printf '\2' && tail -c +10 "$TESTS/data/version1.csg"; } >newer.csg
	echo old >kept
	for file in cut.gz cut.csg cut.pb newer.csg; do
		refuses "^pprof2csg: $file: offset [0-9]+: " pprof2csg -o new whole.gz $file
		[[ ! -e new ]] || fail "$file left an output"
		refuses "$file" pprof2csg -o kept $file
		expect kept <<<old
	done
}

test_inputs_without_a_common_column_are_refused() {
	stacks >in
	refuses 'small.pb: cannot be merged' pprof2csg in "$TESTS/data/small.pb"
}

test_failed_write_leaves_the_old_file() {
	seq -f 'main;f%g 1' 2000 >in
	mkdir out
	echo old >out/g
	refuses 'out/g: cannot write' bash -c 'ulimit -f 1; pprof2csg -o out/g in'
	expect out/g <<<old
	expect_equal "$(ls -A out)" g
	refuses 'absent/g: cannot create' pprof2csg -o absent/g in
	refuses 'stdout: cannot write' bash -c 'pprof2csg in >/dev/full'
}

test_output_may_be_compressed_an_input_or_a_pipe() {
	stacks | pprof2csg -o g
	pprof2csg -o g.zst g
	zstd -dc g.zst | cmp - g
	mkfifo pipe
	timeout 20 cat pipe >piped &
	pprof2csg -o pipe g
	wait $!
	cmp piped g
	pprof2csg -o g g g.zst
	expect_equal "$(csgquery path g main | cut -f 2)" 16
}

test_output_keeps_links_and_modes() {
	stacks >in
	mkdir dir
	ln -s target dir/link
	refuses 'leads to no file' pprof2csg -o dir/link in
	echo old >dir/target
	chmod 600 dir/target
	pprof2csg -o dir/link in in
	[[ -L dir/link ]] || fail "the link was replaced"
	pprof2csg in in | cmp - dir/target
	expect_equal "$(stat -c %a dir/target)" 600
	ln -s loop loop
	refuses 'loop: cannot' pprof2csg -o loop in
}

test_closed_pipe_ends_quietly() {
	seq -f 'main;function%g 1' 50000 >in
	run 141 bash -o pipefail -c 'pprof2csg in | true'
	expect_empty stderr
}

test_terminal_is_refused() {
	command -v script >/dev/null || skip "script is not installed"
	stacks >in
	run 2 script -qec 'pprof2csg in' typescript
	expect_match stdout 'not for a terminal'
}

test_help_and_version() {
	run 0 pprof2csg --help
	expect_match stdout '^usage: pprof2csg'
	run 0 pprof2csg --version
	expect_match stdout '^pprof2csg .* [0-9]+\.[0-9]+'
	refuses 'pprof2csg --help' pprof2csg --nonsense
}

test_help_and_manual_name_every_format() {
	local name names
	run 2 pprof2csg --from none
	names=$(sed -n 's/.*the formats are //p' stderr | tr -d ,)
	[[ $names == *pprof* ]] || fail "no list of formats"
	pprof2csg --help | sed -n '/^A FORMAT/,$p' >listed
	for name in $names; do
		expect_match listed "(^| )${name}[ ,.]"
		expect_match "$TESTS/../man/pprof2csg.1" "^\.It Cm (.* , )?$name( ,|\$)"
	done
}

test_an_output_that_cannot_be_written_is_refused_before_any_input_is_read() {
	refuses '^pprof2csg: absent/out' pprof2csg -o absent/out missing.pb
}

run_tests
