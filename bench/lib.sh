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

# race TITLE ROUNDS LABEL=COMMAND...: runs the commands in turn, and prints each one's median wall
# time, CPU time and peak memory, with their ratios to the first one's.
race() {
	local title=$1 rounds=$2 TIMEFORMAT='%R %U %S' i
	shift 2
	rm -f race.*
	while ((rounds-- > 0)); do
		for ((i = 1; i <= $#; i++)); do
			{ time command time -a -o "race.$i.rss" -f %M sh -c "${!i#*=}" >/dev/null 2>race.log; } \
				2>>"race.$i.time" || { cat race.log >&2 && return 1; }
		done
	done
	echo "$title"
	for ((i = 1; i <= $#; i++)); do
		printf '%s\t%s\t%s\t%s\n' "${!i%%=*}" "$(awk '{ print $1 }' "race.$i.time" | median)" \
			"$(awk '{ print $2 + $3 }' "race.$i.time" | median)" "$(median <"race.$i.rss")"
	done | awk -F '\t' 'NR == 1 { wall = $2; cpu = $3; rss = $4 }
		{ printf "  %-24s wall %7.3f s %6.1fx   cpu %7.3f s %6.1fx   memory %6.1f MiB %5.1fx\n",
			$1, $2, $2 / wall, $3, $3 / cpu, $4 / 1024, $4 / rss }'
}
