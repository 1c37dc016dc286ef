# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# jq, file by file, without regular expressions. Everything goes through the same value helpers.
package=jq
ages=true
train="for _ in 1 2; do BUILD/program -s -f '$recipes/jq-train.jq' train.json; done"
timed="BUILD/program -c -f '$recipes/jq-timed.jq' timed.json"

prepare() {
	awk -v format=json -v seed=1 -v count=30000 -f "$recipes/records.awk" >train.json
	awk -v format=json -v seed=2 -v count=7000 -f "$recipes/records.awk" >timed.json
	mkdir -p src
	echo '#define JQ_VERSION "Debian"' >src/version.h
	echo '#define JQ_CONFIG ""' >src/config_opts.inc
	awk '{ gsub(/[\\"]/, "\\\\&"); print "\"" $0 "\\n\"" }' "$src/src/builtin.jq" >src/builtin.inc
	{
		printf '#define %s 1\n' _GNU_SOURCE IEEE_8087 HAVE_{MEMMEM,MKSTEMP,ISATTY,ALLOCA_H,TIMEGM} \
			HAVE_{STRPTIME,STRFTIME,GMTIME_R,LOCALTIME_R,GETTIMEOFDAY,TM_TM_GMT_OFF,__THREAD}
		grep -o 'HAVE_[A-Z0-9_]*' "$src/src/libm.h" | sort -u | sed '/POW10/d; s/.*/#define & 1/'
	} >features.h
}

build() {
	local sources
	mapfile -t sources < <(printf '%s\n' "$src"/src/*.c | grep -v inject_errors)
	"$cc" "${flags[@]}" -w -include ../features.h -iquote .. -o program "${sources[@]}" -lm
}

check() {
	local suite
	for suite in jq base64; do
		./program -L "$src/tests/modules" --run-tests "$src/tests/$suite.test"
	done
}
