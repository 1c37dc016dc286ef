#!/bin/bash
# The installed library, as other people's programs use it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/installed.sh
. "$TESTS/installed.sh" libcsg

test_the_libraries_export_only_what_the_header_declares() {
	installed
	grep -oE '\bcsg_[a-z_]+\(' "$root/opt/csg/include/csg.h" | tr -d '(' | sort >declared
	nm -gj --defined-only "$libdir/libcsg.a" | grep -v '^_*asan' | sort | expect declared
	nm -Dj --defined-only "$libdir/libcsg.so" | grep -vE '^_*(asan|start_asan|stop_asan)' | sort | expect declared
	[[ -n ${SANITIZE:-} ]] || objdump -p "$libdir/libcsg.so" | awk '/NEEDED/ { print $2 }' >needed
	[[ -n ${SANITIZE:-} ]] || expect_no_match needed 'dw|elf|pcre|jansson|pfm|stdc'
	[[ -s $root/opt/csg/share/man/man3/libcsg.3 ]]
}

test_the_example_builds_in_c_and_answers() {
	local linkage
	pprof2csg -o g "$TESTS/data/first_lines.pb"
	for linkage in shared static; do
		client $linkage "$c_compiler" -std=c99 -o client "$TESTS/../examples/libcsg/callsite.c"
		expect_equal "$(./client g main 2 mid)" '35 (77.8%)'
		expect_equal "$(./client g leaf -1 inlined)" '30 (66.7%)'
		expect_equal "$(./client g main 3 mid)" '0 (0.0%)'
		refuses 'missing: .*No such file' ./client missing f 1 g
		refuses 'not a graph' ./client headers f 1 g
		refuses 'a frame has no name' ./client g '' 1 g
	done
}

test_threads_in_cxx_agree_with_csgquery() {
	local linkage
	awk 'BEGIN { srand(1); for (i = 0; i < 3000; i++) {
		for (depth = int(rand() * 8); depth > 0; depth--) printf "pkg.f%d;", rand() * 12
		print "leaf", 1 + int(rand() * 9) } }' >stacks
	awk 'BEGIN { srand(2); for (i = 0; i < 2000; i++) {
		for (depth = int(rand() * 4); depth > 0; depth--) printf "f%d;", rand() * 13
		printf "pkg.f%d\n", rand() * 12 } }' >paths
	pprof2csg -o g.zst stacks
	pprof2csg -o lines "$TESTS/data/small.pb"
	csgquery path g.zst <paths | cut -f 2 >expected
	(($(sort -u expected | wc -l) > 50)) || fail "the weights are too alike"
	"${cxx_compiler[@]}" -std=c++11 -Wall -Wextra -Wpedantic -Werror -c -I "$TESTS/../lib/libcsg" \
		${SANITIZE:+-fsanitize=$SANITIZE} "$TESTS/programs/libcsg_client.cc"
	for linkage in shared static; do
		client $linkage "${cxx_compiler[@]}" -pthread -o client libcsg_client.o
		run 0 ./client g.zst <paths
		expect stdout <expected
		printf '%s\n' 'main:12;mid:5;leaf' 'main:11;mid' 'main:12' 'main;;leaf' | run 0 ./client lines
		printf '%s\n' 30 0 40 error | expect stdout
	done
}

run_tests
