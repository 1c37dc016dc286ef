#!/bin/bash
# The private compiler goes into the user's cache, so only the first run waits for it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

GO=${GO:-go}
export GOTOOLCHAIN=local GOFLAGS='-buildvcs=false -trimpath' GOWORK=off

# Provides the sources, ./base, its profile, and a graph of that profile taken ten times.
recorded() {
	"$GO" version 2>/dev/null | grep -qE 'go1\.(2[4-9]|[3-9][0-9])' || skip 'no Go 1.24 or later'
	cp "$TESTS"/data/go/*.go .
	printf 'module example\n\ngo 1.24\n' >go.mod
	if [[ ! -f $SHARED/base.csg ]]; then
		"$GO" build -o "$SHARED/base" .
		"$SHARED/base" "$SHARED/cpu.pprof"
		printf "$SHARED/cpu.pprof\n%.0s" {1..10} | xargs pprof2csg -o "$SHARED/base.csg"
	fi
	cp "$SHARED"/{base,base.csg,cpu.pprof} .
}

# rebuild DIRECTORY [FLAG...]
rebuild() {
	# shellcheck disable=SC2046 # as users do
	"$GO" build $(cat "$1/flags") "${@:2}" -o app .
}

# The program's own functions that FUNCTION calls.
own_callees() {
	callees "$1" "main.$2" | xargs -n 1 | sed -n 's/^main\.//p' | xargs
}

# "LINE CALLEE" for each inlined call of the example, at the line of its outermost caller.
inlined() {
	sed -nE 's/^.*vectors\.go:([0-9]+):[0-9]+: inlining call to (scalar.*|.*Head)$/\1 \2/p' "$1" | sort -n
}

test_the_proposals_example_at_threshold_0() {
	recorded
	"$GO" build -gcflags=-m -o app . 2>stock
	expect_equal "$(inlined stock | wc -l)" 16
	pprof2csg cpu.pprof >thin.csg
	run 0 csginline --cc "$GO" --threshold 0 -o pgo thin.csg base
	rebuild pgo -gcflags=-m 2>advised
	inlined advised >calls
	expect calls <<-EOF
		12 scalarAdd
		12 scalarOp
		16 scalarOp
		16 scalarSub
		21 scalarAdd
		23 scalarSub
		35 AddVectorHead
		35 scalarAdd
		35 scalarOp
		42 SubVectorHead
		42 scalarOp
		42 scalarSub
	EOF
	expect_equal "$(./app)" "$(./base)"
	refuses 'only [0-9]+ samples.*CPU profiler' csginline --cc "$GO" -o pgo thin.csg base
}

test_cold_calls_are_refused_where_that_is_smaller_and_safe() {
	recorded
	run 0 csginline --cc "$GO" -o "$SHARED/pgo" base.csg base
	rebuild "$SHARED/pgo"
	expect_equal "$(own_callees base mixing)/$(own_callees app mixing)" /mix
	expect_equal "$(own_callees app boxing)/$(own_callees app lending)" newBox/
	expect_equal "$(own_callees app unsplit)" ''
	expect_equal "$(./app)" "$(./base)"
	nm -S base | awk '$4 ~ /^runtime\./ && $3 ~ /[tT]/ { print $4, $2 }' >before
	nm -S app | awk '$4 ~ /^runtime\./ && $3 ~ /[tT]/ { print $4, $2 }' | sort | comm -23 <(sort before) - >changed
	expect_match before mallocgc
	expect_empty changed
	csginline --cc "$GO" --check app base.csg base >rows || (($? == 1))
	expect_match rows '^yes +call .* never sampled here +main\.mixing:\+1 -> main\.mix$'
	expect_match rows '^yes +inline .* main\.adding:\+2 -> main\.AddVectorHead$'
}

test_a_stock_build_is_the_same_afterwards() {
	recorded
	"$GO" build -o before .
	run 0 csginline --cc "$GO" -o "$SHARED/pgo" base.csg base
	rebuild "$SHARED/pgo"
	"$GO" build -o after .
	cmp before after
	if cmp -s before app; then fail 'the advice changed nothing'; fi
	expect_equal "$(own_callees after mixing)/$(own_callees app mixing)" /mix
}

test_new_functions_are_compiled_as_usual() {
	recorded
	run 0 csginline --cc "$GO" -o "$SHARED/pgo" base.csg base
	sed -i 's/\<mixing\>/blending/' rare.go
	rebuild "$SHARED/pgo"
	expect_equal "$(own_callees app blending)/$(own_callees app boxing)" /newBox
}

test_code_that_an_old_profile_cannot_know_is_not_cold() {
	recorded
	mkdir extra
	printf '%s\n' 'package extra' 'func mix(n int) int { return n/7 + n/11 + n/13 + n/17 + n/19 }' \
		'//go:noinline' 'func Run(n int) int { return mix(mix(mix(mix(n)))) }' >extra/extra.go
	printf '%s\n' 'package main' 'import "example/extra"' 'func init() { later = append(later, extra.Run) }' \
		'//go:noinline' 'func added(n int) int { return mix(mix(n)) }' >added.go
	sed -i 's/fmt.Println(rare())/fmt.Println(rare(), added(1))/' vectors.go
	"$GO" build -o new .
	csginline --cc "$GO" --explain base.csg new >rows
	expect_match rows '^inline .* may be new or changed +example/extra\.Run:'
	expect_match rows '^inline .* may be new or changed +main\.added:'
	expect_match rows '^call .* main\.mixing:'
	mv "$SHARED"/base{,.away}
	csginline --cc "$GO" --explain base.csg new >rows || true
	mv "$SHARED"/base{.away,}
	expect_match rows '^inline .* its package may be new +example/extra\.Run:'
	expect_match rows '^inline .* may be new or changed +main\.added:'
	expect_match rows '^call .* main\.mixing:'
}

test_any_directory_works_and_the_same_inputs_change_nothing() {
	recorded
	run 0 csginline --cc "$GO" -o "$SHARED/pgo" base.csg base
	run 0 csginline --cc "$GO" -o "it's \$(here) *" base.csg base
	cmp "$SHARED"/pgo/profile-* it*/profile-*
	rebuild it*/
	expect_equal "$(own_callees app mixing)" mix
	touch -d 2001-01-01 it*/flags
	run 0 csginline --cc "$GO" -o "it's \$(here) *" base.csg base
	expect_equal "$(date -r it*/flags +%Y)" 2001
	rm "$(dirname "$(cut -d= -f2- it*/flags)")"
}

test_flags_for_another_release_stop_the_build() {
	recorded
	run 0 csginline --cc "$GO" -o pgo base.csg base
	printf '#!/bin/sh\necho compile version go1.1\n' >compile
	chmod +x compile
	refuses 'not of this release of Go; run csginline again' pgo/profile-* ./compile -V=full
}

test_a_tree_that_the_hook_does_not_fit_is_refused() {
	local inliner=tree/src/cmd/compile/internal/inline
	recorded
	mkdir -p $inliner
	jq -n --arg tree "$PWD/tree" '{ GOROOT: $tree, GOTOOLDIR: $tree, GOCACHE: $tree }' >settings
	# shellcheck disable=SC2016 # the script's own argument
	printf '#!/bin/sh\ncase $1 in version) echo go version go9 ;; env) cat settings ;; *) exit 2 ;; esac\n' \
		>go
	chmod +x go
	refuses "inl.go: .*hook does not fit.*source is missing" csginline --cc ./go -o pgo base.csg base
	printf 'package inline\n\nfunc mkinlcall(other int) {\n}\n' >$inliner/inl.go
	refuses 'inl.go: .*hook does not fit.*mkinlcall' csginline --cc ./go -o pgo base.csg base
	[[ ! -e pgo/flags ]]
}

test_a_stripped_binary_is_refused() {
	recorded
	"$GO" build -ldflags=-w -o bare .
	refuses 'no debug information.*-ldflags' csginline --cc "$GO" -o pgo base.csg bare
}

run_tests
