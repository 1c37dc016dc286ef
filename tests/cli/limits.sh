#!/usr/bin/env bash
# Input that is huge, deep or lying, under limits on memory and CPU time.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

DATA=$TESTS/data
MOST=9223372036854775807

# Sanitizers reserve terabytes of addresses, and are slow.
limit() {
	[[ -z ${SANITIZE:-} ]] || skip "ulimit -v does not go with sanitizers"
	ulimit -v "$(($1 << 10))" -t 10
}

# repeat COUNT TEXT: TEXT may have printf's escapes.
repeat() {
	awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

# bomb PACKER BYTE: standard input, and then a gigabyte of that byte.
bomb() {
	local piece=$SHARED/$1${2#\\} pieces=()
	[[ -e $piece ]] || head -c 4M /dev/zero | tr '\0' "$2" | "$1" >"$piece"
	while ((${#pieces[@]} < 256)); do pieces+=("$piece"); done
	"$1"
	cat "${pieces[@]}"
}

test_gigabyte_line_is_refused() {
	local format long='longer than (the limit of )?64 MiB'
	limit 300
	bomb zstd a </dev/null >in
	for format in perf-script folded dtrace bpftrace gdb sample spinel evobench; do
		refuses "in:1: .*$long" foldstacks --from $format in
	done
	refuses 'none of the known formats' pprof2csg in
	refuses "$long" benchstat in
	refuses "$long" symmap <in
	refuses "$long" csgquery path "$DATA/version1.csg" <in
	printf '[{"name":"' | bomb zstd a >in
	refuses "$long" spanstat --from trace in
	printf 'main 1\n' | bomb gzip a >in
	refuses "in:2: .*$long" flamesvg in
}

test_graph_is_unpacked_no_further_than_its_header_says() {
	local packer
	for packer in gzip zstd; do bomb $packer '\0' <"$DATA/version1.csg" >$packer.in; done
	{ head -c 16 "$DATA/version1.csg" && printf '\0\0\0\0\0\1\0\0'; } | bomb zstd '\0' >in
	limit 100
	for packer in gzip zstd; do
		refuses 'bytes follow the graph' csgquery top $packer.in
		refuses 'bytes follow the graph' pprof2csg $packer.in
		run 1 csgquery check $packer.in
		expect_match stdout 'bytes follow the graph'
	done
	refuses 'limit of 16 GiB' csgquery top in
}

test_running_out_of_memory_is_said() {
	bomb zstd '\0' <"$DATA/small.pb" >in
	limit 60
	refuses 'in: out of memory' pprof2csg in
	{ printf '{"results":[{"command":"a","times":[' && repeat 400000 1,1,1,1,1,1,1,1,; } >in
	refuses 'in: out of memory' benchstat in
	refuses 'in: out of memory' symmap in </dev/null
}

test_million_frames_get_the_right_answer() {
	local verb
	limit 600
	{ repeat 100000 'a;a;a;a;a;a;a;a;a;a;' && echo 'b 7'; } >in
	foldstacks in | cmp - in
	run 0 symmap <in
	cmp stdout in
	pprof2csg -o g in
	csgquery export --format folded g | cmp - in
	csgquery export --format pprof g | foldstacks | cmp - in
	expect_equal "$(csgquery top --format tsv g)" $'7\t7\tb\n0\t7\ta'
	expect_equal "$(csgquery path g 'a;a;b' | cut -f 1,2)" $'hot\t7'
	for verb in info 'callers b' 'callees a' paths contexts targets 'lines a' graph 'diff g' check; do
		# shellcheck disable=SC2086
		set -- $verb
		run 0 csgquery "$1" g "${@:2}"
	done
}

test_deeper_stack_is_refused() {
	local format start frame end
	limit 400
	while IFS='|' read -r format start frame end; do
		{ printf '%b' "$start" && repeat 262145 "$frame$frame$frame$frame" && printf '%b' "$end"; } >in
		refuses 'deeper than the limit of 1048576' foldstacks --from "$format" in
	done <<-'E'
		folded||a;|a 1\n
		spinel|alloc;|a;|a 1\n
		dtrace|\n|  a\n|  1\n
		bpftrace|@[\n|  a\n|]: 1\n
		perf-script|a 1 1.0: 1 cycles:\n|\t1 f (x)\n|\n
	E
}

test_deep_json_is_refused() {
	repeat 100000 '[' >deep
	printf '{"traceEvents":[{"args":' | cat - deep >in
	refuses 'more than 1024 deep' spanstat in
	printf '%s\n{"Metadata":' "$(head -n 1 "$DATA/scopes.log")" | cat - deep >in
	refuses 'in:2: .*depth' spanstat in
	printf '{"results":[{"command":"a","times":' | cat - deep >in
	refuses depth benchstat in
	refuses depth symmap in </dev/null
}

test_lying_length_is_refused() {
	local huge='\377\377\377\377\377\377\377\177' zero='\0\0\0\0\0\0\0\0'
	limit 100
	printf '%b' "\n\377$huge\1" >in
	refuses 'cut short or damaged' pprof2csg in
	{ head -c 16 "$DATA/version1.csg" && printf '\0\0\0\0\2\0\0\0'; } >in
	refuses 'its header promises' csgquery top in
	printf '%b' "PERFILE2h\0\0\0\0\0\0\0$huge$zero$huge$zero$huge$zero$zero$zero$zero$zero$zero" >in
	refuses 'in: offset' pprof2csg in
	{ echo 'a 1' | gzip | head -c -4 && printf '\377\377\377\177'; } >in
	refuses 'damaged gzip' foldstacks in
	printf '%b' "\50\265\57\375\300\0$huge\41\0\0a 1\n" >in
	refuses 'zstd' foldstacks in
}

test_sums_that_overflow_are_refused() {
	local programs text program
	while IFS='|' read -r programs text; do
		printf '%b' "$text" >in
		for program in $programs; do
			refuses '6[34] bits' "$program" - <in
		done
	done <<-E
		foldstacks pprof2csg flamesvg|a $MOST\nb 1\n
		flamesvg|a 1 $MOST\na 1 1\n
		foldstacks|a 1 1.0: $MOST cycles:\n\t1 f (x)\n\na 1 2.0: 1 cycles:\n\t1 f (x)\n
		foldstacks pprof2csg|a 1 1.000000: 1 cycles:\n\t1 f (x)\n\na 1 2.000000: ${MOST}0 cycles:\n\t1 f (x)\n
		foldstacks|@[\n a+1\n]: $MOST\n@[\n b+1\n]: 1\n
		pprof2csg|alloc;a 1\n# bytes a $MOST\n# bytes b 1\n
		spanstat foldstacks|[$(printf '{"ph":"X","name":"a","pid":1,"tid":%d,"ts":0,"dur":4e15},' 1 2 3){"ph":"M"}]
		benchstat|text data bss dec hex filename\n$MOST $MOST 2 0 0 a\n
		benchstat|a :\nsection size addr\n.text $MOST 0\n.text.a $MOST 0\n.text.b 2 0\nTotal 0\n
	E
	echo "a $MOST" | pprof2csg -o g
	refuses '64 bits' pprof2csg g g
	refuses '64 bits' pprof2csg --scale 2 g
	printf 'a %s\na 1\n' $MOST | refuses '64 bits' symmap
}

run_tests
