#!/bin/bash
# symmap: stacks, graphs and text, with each kind of map.
# shellcheck source=tests/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"

# Both stand for a function of the Rust type [u8; 4].
V0=_RINvCs1234_3app3sumAhj4_EB2_
LEGACY='_ZN3app25sum$LT$$u5b$u8$u3b$4$u5d$17h0123456789abcdefE'

write_map() {
	cat >map.json <<-'END'
		{"symbols": [{"c": "sp_fib", "ruby": "fib", "line": null, "later": 1},
		{"c": "sp_A_ok_p", "ruby": "A#ok?"}, {"c": "sp_A_ok_p", "ruby": "A#ok_p"},
		{"c": "sp_A_ok_p", "ruby": "A#ok?"}, {"c": "sp_gc_mine", "ruby": "gc_mine"}]}
	END
}

# gives INPUT OUTPUT ARGUMENT...: both as printf's %b takes them.
gives() {
	printf %b "$1" >in
	run 0 symmap "${@:3}" <in
	printf %b "$2" | expect stdout
}

test_stacks_that_become_equal_are_added() {
	write_map
	gives 'm;sp_fib 1\r\nm;sp_fib.isra.0.cold 2\r\nm;sp_fib2 4\r\nm;sp_A_ok_p.part.1 8' \
		'm;A#ok? | A#ok_p 8\nm;fib 3\nm;sp_fib2 4\n' map.json
	gives 'f.cold 1\nf.llvm.123.warm 2\nf [clone .cold] 4\n' 'f 7\n'
	gives 'm;_Z1fi 1\nm;_Z1fd.cold 2\n' 'm;f 3\n'
	gives 'm;_Z1fi 1\nm;_Z1fd.cold 2\n' 'm;f(double).cold 2\nm;f(int) 1\n' --params --keep-clones
}

test_dotted_names_are_not_clones() {
	local stack='main.part;org.llvm.Run;pkg.cold.Start;main.f.func1.2;java.lang.Object.clone 1\n'
	gives "$stack" "$stack"
}

test_frames_keep_what_surrounds_the_symbol() {
	write_map
	gives 'sp_fib_[i];app`sp_fib+0x1;sp_fib:12;_Z1fv@plt;X::sp_fib;my sp_fib 1\n' \
		'fib_[i];app`fib+0x1;fib:12;f@plt;X::sp_fib;my sp_fib 1\n' map.json
}

test_a_rust_array_is_one_frame() {
	gives "m;$V0;$LEGACY.llvm.77 1\n" 'm;app::sum::<[u8: 4]>;app::sum<[u8:4] 1\n'
	gives "at $V0.\n" 'at app::sum::<[u8; 4]>.\n'
}

test_an_empty_rust_identifier() {
	gives 'm;_RNvC01f 1\n' 'm;::f 1\n'
}

test_diffs_bytes_and_comments_survive() {
	gives 'm;f 1 0\nm;f.cold 2 5\nm;g 0 7\n' 'm;f 3 5\nm;g 0 7\n'
	gives '# top\nalloc;f;S 1\nalloc;f.cold;S 2\n# bytes f;S 10\n# bytes f.cold;S 20\n# note x\n' \
		'# top\nalloc;f;S 3\n# bytes f;S 30\n# note x\n'
	gives 'm;job 1 5\nm;job 2 7\n' 'm;job 1 5\nm;job 2 7\n' --from folded-plain
}

test_text_maps_and_buckets() {
	write_map
	printf '\xef\xbb\xbf# mine\r\nf  Big F\r\noperator new\tnew\r\n/^sp_gc_|^gc::/ GC\r\n/_\\[k\\]$/\tkernel\r\n' >rules
	gives 'f;sp_gc_a;_ZN2gc4markEv;sp_gc_b.cold 1\nf;sp_gc_c 2\nsp_gc_mine;operator new;a_[k];b_[k] 4\n' \
		'Big F;GC 3\ngc_mine;new;kernel 4\n' rules map.json
	gives 'operator new, operator newer, sp_gc_a\n' 'new, operator newer, GC\n' rules
	gives 'M;plt__jit_icall_mono_threads_state_poll;mono_threads_state_poll 1\nM;plt_A_b 1\n' \
		'M;Safepoint 1\nM;Trampoline 1\n' "$TESTS/../examples/maps/mono.rules"
}

test_text_keeps_all_other_bytes() {
	write_map
	gives '\xef\xbb\xbf 5% [.] sp_fib\r\n\xffsp_fib\xfe \0 \e[1;31msp_fib\e[m --sp_fib+0x1\n\n__Z1fv (sp_fib.cold)' \
		'\xef\xbb\xbf 5% [.] fib\r\n\xfffib\xfe \0 \e[1;31mfib\e[m --fib+0x1\n\nf (fib)' map.json
	local others='xsp_fib sp_fib_2 sp_fib.c /src/sp_fib \xc3\xa9sp_fib _Zebra _RX x_Z1fv\n'
	gives "$others" "$others" map.json
	gives 'step two 2\nstep one 1\nstep one 1\n' 'step two 2\nstep one 1\nstep one 1\n'
	gives '' ''
}

test_text_flows_through_a_live_pipe() {
	local line
	coproc symmap
	for name in f g; do
		echo "call _Z1${name}v took 12" >&"${COPROC[1]}"
		read -r -t 20 line <&"${COPROC[0]}"
		expect_equal "$line" "call $name took 12"
	done
}

test_real_symbols_agree_with_cxxfilt() {
	nm -D --defined-only "$(g++ -print-file-name=libstdc++.so)" >once
	cat once once once once >symbols
	symmap --params <symbols >ours
	c++filt --no-verbose <symbols | expect ours
	expect_match ours 'std::locale::classic\(\)'
	symmap <symbols >ours
	c++filt --no-verbose -p <symbols | expect ours
}

test_long_symbols() {
	local name
	name=$(printf '3abc%.0s' {1..400})
	gives "at _ZN${name}Ev\n" "at abc$(printf '::abc%.0s' {2..400})\n"
	# Each argument names the one before it twice, so the name doubles 34 times.
	name=_Z1fI1pIiiE
	for id in {1..9} {A..Y}; do name+="S0_IS${id}_S${id}_E"; done
	gives "at ${name}Evv\n" "at ${name}Evv\n"
}

test_graphs_keep_linkage_names() {
	write_map
	printf 'm;sp_fib 1\nm;sp_fib.cold 2\nm;%s 4\n' "$V0" | pprof2csg >in.csg
	symmap map.json <in.csg >out.csg
	run 0 csgquery top --format tsv -n 0 out.csg
	sort stdout >rows
	printf '0\t7\tm\n3\t3\tfib\n4\t4\tapp::sum::<[u8; 4]>\n' | expect rows
	run 0 csgquery path out.csg "m -> $V0"
	expect_match stdout $'^hot\t4\t'
	run 0 symmap map.json <out.csg
	cmp stdout out.csg
	pprof2csg "$TESTS/data/small.pb" >plain.csg
	run 0 symmap <plain.csg
	cmp stdout plain.csg
}

test_addresses_get_their_inlined_frames() {
	echo 'sp_inner Inner#run' >map
	for flags in '-fPIE -pie' '-fPIE -pie -rdynamic' '-no-pie'; do
		# shellcheck disable=SC2086
		gcc -O2 -g $flags -o app "$TESTS/programs/backtrace.c"
		./app >stack
		run 0 symmap --exe app map <stack
		expect_match stdout '^_start;.*libc\.so\.6\([^;]*\];main;Inner#run;report 1$'
		run 0 symmap --exe app --from text map <stack
		expect_match stdout '\];main -> Inner#run;report 1$'
	done
}

test_other_modules_are_never_named() {
	mkdir other
	gcc -O2 -g -o app "$TESTS/programs/backtrace.c"
	gcc -O1 -g -o other/app "$TESTS/programs/backtrace.c"
	"$PWD/other/app" >stack
	run 0 symmap --exe app <stack
	expect stdout <stack
	expect_match stderr 'is another build'
	./app | sed 's,\./app,./myapp,g' >stack
	run 0 symmap --exe app <stack
	expect stdout <stack
	expect_match stderr 'app named no address'
}

test_bad_input_is_refused() {
	printf 'a;b 1\na;c 2\na;d\n' >in
	refuses 'stdin:3: .*end in a number' symmap <in
	printf 'a;f 9223372036854775807\na;f.cold 1\n' >in
	refuses 'does not fit' symmap <in
	refuses 'binary data.*foldstacks' symmap <"$TESTS/data/small.pb"
	printf 'PERFILE2h\0\0\0\0\0\0\0' >in
	refuses 'binary data' symmap <in
	head -c 100 "$TESTS/data/version1.csg" >in
	refuses 'stdin' symmap <in
	echo 'some text' >in
	run 2 sh -c 'symmap <in >/dev/full'
	expect_match stderr 'cannot write'
}

test_bad_maps_are_refused() {
	local content message
	while IFS='|' read -r content message; do
		printf %b "$content" >map
		refuses "$message" symmap map </dev/null
	done <<-'END'
		{"symbols":\n[|map:2: bad JSON
		{"other": 1}|map: JSON without
		{"symbols": [{"c": "f"}]}|symbol 1 needs
		a b\nc,d|map:2: .* one column
		/(/ GC|map:1: bad pattern
		^gc_ GC|between slashes
		main;f 12|go on stdin
		f = g|only a tab or spaces
		"f"\t"g"|without quotes
		a\tb\tc|more than two columns
		\x7fELF\0|--exe
	END
	refuses 'cannot open' symmap absent </dev/null
	refuses 'map' symmap --exe map </dev/null
}

test_spinel_corpus() {
	need_corpus
	local dir=$CORPUS/spinel
	symmap "$dir/app.symbols.json" <"$dir/perf-dwarf.folded" >ours
	expect ours <"$dir/perf-dwarf.ruby.folded"
	gives 'sp_A_ok_p;sp_P__N_go 1\n' 'A#ok? | A#ok_p;P::N#go 1\n' "$dir/collide.symbols.json"
	for report in "$dir"/alloc*.txt; do
		symmap "$dir/app.symbols.json" <"$report" | sort >ours
		sort "$report" | expect ours
	done
	symmap "$TESTS/../examples/maps/spinel.rules" <"$dir/perf-dwarf.folded" >ours
	expect_match ours ';sp_str_concat;malloc [0-9]+$'
	expect_no_match ours 'sp_gc_collect|;GC;GC[; ]'
}

test_numbered_names_are_not_added_on_a_guess() {
	local input
	for input in 'm;job 1 5\nm;job 2 7\n' 'm;job 1 5\nm.cold;job 2 7\n' 'm;job 01 5\n' 'm;v 3.10 5\n'; do
		printf %b "$input" >in
		refuses 'two numbers.*--from folded-plain.*--from diff' symmap <in
		refuses 'two numbers' symmap --from folded <in
	done
	gives 'm;job 1 5\nm.cold;job 1 7\n' 'm;job 1 12\n' --from folded-plain
	gives 'm;job 1 5\nm.cold;job 1 7\n' 'm;job 2 12\n' --from diff
	gives 'm.cold;a 1 5\nm;b 2 7\n' 'm;a 1 5\nm;b 2 7\n'
}

test_fractions_add_up_exactly() {
	gives 'm;f 0.1\nm;f.cold 0.2\nm;g 1.75\nm;g 0.25\nm;h -1.5\nm;h 1.45\n' 'm;f 0.3\nm;g 2\nm;h -0.05\n'
	gives 'm;f 0.5 0\nm;f.cold 1 2.25\n' 'm;f 1.5 2.25\n'
}

test_a_map_that_renames_nothing_says_so() {
	local input
	echo 'f F' >used
	echo 'G g' >swapped
	for input in 'm;f.cold;g 1' 'f calls g'; do
		run 0 symmap used swapped <<<"$input"
		expect_match stderr '^symmap: swapped renamed nothing'
		expect_no_match stderr 'symmap: used'
	done
	write_map
	run 0 symmap map.json <<<'m;Already#named 1'
	expect_empty stderr
}

run_tests
