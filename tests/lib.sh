# shellcheck shell=bash
# Sourced by tests/cli/*.sh, which define functions named test_* and end with run_tests.
# Each test runs under `set -e` in an empty directory of its own, with the built programs on PATH.

export LC_ALL=C CLANG=${CLANG:-clang-19}
TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# A directory that outlives single tests, for things that are slow to make.
SHARED=$(mktemp -d)
trap 'rm -rf "$SHARED"' EXIT
export TESTS SHARED
readonly SKIPPED=77

fail() {
	echo "line ${BASH_LINENO[-4]}: $*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit $SKIPPED
}

need_corpus() {
	[[ -n ${CORPUS:-} ]] || skip "CORPUS is not set"
	[[ -d $CORPUS ]] || fail "no corpus at $CORPUS"
}

need_perf() {
	perf record -q -B -N --no-bpf-event -g -e cpu-clock:u -o "$SHARED/probe.data" true &>/dev/null ||
		skip "perf cannot record here"
}

# run STATUS COMMAND...: expects that status, and leaves the files stdout and stderr.
run() {
	local want=$1 got=0
	shift
	"$@" >stdout 2>stderr || got=$?
	((got == want)) || fail "$*: status $got, not $want: $(head -c 2000 stderr)"
}

# expect FILE: its content is this function's standard input.
expect() {
	diff -u - "$1" >&2 || fail "$1 is not as expected"
}

expect_empty() {
	[[ ! -s $1 ]] || fail "$1 is not empty: $(head -c 2000 "$1")"
}

# expect_match FILE PATTERN: a line matches the extended regular expression.
expect_match() {
	grep -qaE -- "$2" "$1" || fail "$1 lacks /$2/: $(head -c 2000 "$1")"
}

expect_no_match() {
	if grep -aE -- "$2" "$1" >&2; then fail "$1 holds /$2/"; fi
}

expect_equal() {
	[[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# refuses PATTERN COMMAND...: status 2, that message and no output.
refuses() {
	run 2 "${@:2}"
	expect_match stderr "$1"
	expect_empty stdout
}

# quietly COMMAND...: status 0 and no message.
quietly() {
	run 0 "$@"
	expect_empty stderr
}

# await COMMAND...: waits up to ten seconds for it to succeed.
await() {
	for _ in {1..500}; do
		"$@" && return
		sleep 0.02
	done
	fail "never came true: $*"
}

# The number of the line of the source file $PROGRAM that holds the text.
line_of() {
	grep -nF -- "$1" "${PROGRAM:?}" | cut -d: -f1
}

# The functions that PROGRAM's FUNCTION calls.
callees() {
	objdump -d --disassemble="$2" "$1" | sed -nE 's/.*\s(call|bl)\s.*<(.*)>$/\2/p' | sort -u | xargs
}

run_tests() {
	local name status
	for name in $(compgen -A function test_); do
		mkdir "$SHARED/$name"
		(
			set -eEo pipefail
			trap 'echo "line $LINENO: $BASH_COMMAND failed" >&2' ERR
			cd "$SHARED/$name"
			"$name"
		) >"$SHARED/log" 2>&1
		status=$?
		case $status in
		0) echo "ok - $name" ;;
		"$SKIPPED") echo "ok - $name # SKIP $(tail -n 1 "$SHARED/log")" ;;
		*)
			echo "not ok - $name"
			sed 's/^/#   /' "$SHARED/log"
			;;
		esac
	done
}
