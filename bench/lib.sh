# shellcheck shell=bash
# Sourced by bench/*.bench, each of which gets a scratch directory as its argument.
set -euo pipefail
export LC_ALL=C
mkdir -p "$1"
cd "$1"

have() {
	command -v "$1" >/dev/null || {
		echo "skipped: $1 is not on PATH"
		return 1
	}
}

median() {
	sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# race TITLE ROUNDS LABEL=COMMAND...: runs the commands in shuffled rounds, and prints each one's
# median wall time, CPU time and peak memory, with their ratios to the first one's.
race() {
	local title=$1 rounds=$2 variants=() i
	shift 2
	# Numbers stand for the labels, which may hold what a benchmark's name cannot.
	for ((i = 1; i <= $#; i++)); do
		variants+=("$i=${!i#*=}")
	done
	benchrun -n "$rounds" -w 0 --shell sh "${variants[@]}" >race.txt || return
	echo "$title"
	for ((i = 1; i <= $#; i++)); do
		printf '%s' "${!i%%=*}"
		benchstat -format csv -filter "/variant:$i .unit:(sec/op OR cpu-sec/op OR peak-RSS-bytes/op)" \
			race.txt 2>/dev/null | awk -F , '/^Command/ { printf "\t%s", $2 } END { print "" }'
	done | awk -F '\t' 'NR == 1 { wall = $2; cpu = $3; rss = $4 }
		{ printf "  %-24s wall %7.3f s %6.1fx   cpu %7.3f s %6.1fx   memory %6.1f MiB %5.1fx\n",
			$1, $2, $2 / wall, $3, $3 / cpu, $4 / 2 ^ 20, $4 / rss }'
}

# A library with many C++ symbols.
llvm_library() {
	ldd "$(command -v "${CLANG:-clang-19}")" | awk '/libLLVM/ { print $3 }'
}
