#!/bin/bash
# benchstat on the output of other tools, and on ELF files.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# object PATH NAME=BYTES...: an object file with functions of those sizes, a section each.
object() {
	local symbol
	mkdir -p "$(dirname "$1")"
	for symbol in "${@:2}"; do
		printf '.section .text.%s,"ax"\n%s: .skip %s\n.size %s, %s\n' "${symbol%=*}" \
			"${symbol%=*}" "${symbol#*=}" "${symbol%=*}" "${symbol#*=}"
	done | cc -c -x assembler -o "$1" -
}

test_size_of_two_files() {
	object base f=100 g=100 _Z1hi=40
	object app f=60 f.cold=12 g=100 k=8
	run 0 benchstat -size base app
	expect stdout <<<'app: 240 -> 180 (-25.00%)'
	expect_empty stderr
	run 0 benchstat -size -symbols 2 base app
	expect stdout <<-'EOF'
		app: 240 -> 180 (-25.00%)

		symbols in .text of app
		      -40  h(int): 40 -> 0 (-100.00%)
		      -28  f: 100 -> 72 (-28.00%)
		       +8  in 1 more
	EOF
	run 0 benchstat -size -format csv base app
	expect_match stdout '^app,240,.*,180,.*-25.00%'
	run 0 benchstat -size -fail-if '.text-bytes>1%' base app
	run 1 benchstat -size -fail-if '.text-bytes>1%' app base
}

test_size_of_two_directories() {
	object old/a f=100 && object new/a f=400
	object old/lib/b f=400 && object new/lib/b f=400
	object old/gone f=4 && object new/added f=4
	echo text >old/README
	ln -s a new/link
	run 0 benchstat -size old new/
	expect stdout <<-'EOF'
		a: 100 -> 400 (+300.00%)
		lib/b: 400 -> 400 (0.00%)
		geomean: 200 -> 400 (+100.00%)
	EOF
	expect_match stderr 'gone is only in old'
	expect_match stderr 'added is only in new'
	expect_match stderr 'README, not ELF'
	expect_no_match stderr link
	run 0 benchstat -size -sections text,.bss old new
	expect_match stdout '^section .bss$'
}

test_size_refuses() {
	object a f=4
	echo text >text
	head -c 100 a >short
	refuses 'text: not an ELF file' benchstat -size a text
	refuses 'short: .*cut short' benchstat -size a short
	refuses 'not one of each' benchstat -size a .
	refuses "no file has a section 'nope'" benchstat -size -sections nope a a
	refuses 'OLD and NEW' benchstat -size a
}

test_size_names_a_lack_of_memory() {
	[[ -z $SANITIZE ]] || skip 'ulimit -v does not go with sanitizers'
	object large f=4
	truncate -s 1G large
	ulimit -v 500000
	refuses 'large: out of memory' benchstat -size large large
}

test_size_in_ascii() {
	object old ö=4 && object né ö=8
	run 0 benchstat -size -ascii -symbols 1 old né
	expect_match stdout '^n\\u00e9: 4 -> 8 '
	expect_no_match stdout '[^ -~]'
}

test_lone_benchmarks_pair_up() {
	object base f=100 && object app f=50
	size base >old && size -x app >new
	run 0 benchstat -format csv old new
	expect_match stdout '^base,100,.*,50,.*-50.00%'
	expect_match stderr "'app', is shown in the row of 'base'"
}

test_corpus_pairs_up() {
	need_corpus
	local old
	for old in "$CORPUS"/other-bench/*-old.*; do
		run 0 benchstat "$old" "${old%-old.*}-new.${old##*.}"
		expect_match stdout 'n=[0-9]+\)'
		expect_no_match stdout 'cycles|_mean|BM_Skipped'
	done
	run 0 benchstat -row .file -col .fullname "$CORPUS/other-bench/hyperfine-named.json"
	expect_match stdout 'n=8\)'
	expect_match stderr "8 of 8 runs of 'failing' failed"
}

run_tests
