#!/bin/bash
# The check of the layers, which make lint runs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# judge STATUS FOLDER INCLUDE: checks a file of that folder of lib/ that has this one include.
judge() {
	mkdir -p "lib/$2"
	echo "#include $3" >"lib/$2/new.c"
	run "$1" "$TESTS/layers" "$TESTS/../docs/architecture.md" "lib/$2/new.c"
}

test_a_folder_uses_itself_the_rows_above_and_the_system() {
	judge 0 graph '"graph/path.h"'
	judge 0 formats/perf '"symbol/binary.h"'
	judge 0 base '<sys/mman.h>'
}

test_a_folder_uses_nothing_beside_or_below_it() {
	judge 1 io '"graph/graph.h"'
	expect_match stdout '^lib/io/new.c:1: io/ may not use graph/graph.h'
	judge 1 graph '"spans/sink.h"'
	judge 1 io '<graph/graph.h>'
	judge 1 io '"../graph/graph.h"'
	judge 1 advice '"cli.h"'
}

test_the_folders_apart_use_only_what_is_listed() {
	judge 0 probe '"base/utf8.h"'
	judge 1 probe '"base/vec.h"'
	judge 1 preload '"base/utf8.h"'
	judge 1 advice '"probe/lines.h"'
}

test_a_new_folder_needs_a_layer() {
	judge 1 other '<stdio.h>'
	expect_match stdout 'other/ is in no layer'
}

run_tests
