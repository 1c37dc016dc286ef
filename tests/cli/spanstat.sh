#!/usr/bin/env bash
# spanstat: groups, formats and options, on small logs and traces and on Clang's own.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# log EVENT...: an evobench log of "+NAME MILLISECONDS [WEIGHT]", "-NAME MILLISECONDS" and
# "KEY=VALUE". User time is half of real time, and there is a context switch each millisecond.
log() {
	echo '{"Start":{"evobench_log_version":1,"evobench_version":"v0.1.1"}}'
	echo '{"Metadata":{"username":"u","hostname":"h","uname":{},"compiler":"cc"}}'
	printf '%s\n' "$@" | awk '
		function timed(kind, name, n) {
			printf "{\"%s\":{\"pn\":\"%s\",\"pid\":1,\"tid\":1,\"n\":%d,", kind, name, n
			printf "\"r\":{\"sec\":1,\"nsec\":%d},\"u\":{\"sec\":0,\"usec\":%d},", now * 1e6, now * 500
			printf "\"s\":{\"sec\":0,\"usec\":0},\"nvcsw\":%d,\"nivcsw\":0}}\n", now
		}
		BEGIN { timed("TStart", "-", 1); timed("TThreadStart", "-", 1) }
		/^\+/ { now = $2; timed("TS", substr($1, 2), NF > 2 ? $3 : 1) }
		/^-/ { now = $2; timed("TE", substr($1, 2), 0) }
		split($0, pair, "=") == 2 {
			printf "{\"KeyValue\":{\"tid\":1,\"k\":\"%s\",\"v\":\"%s\"}}\n", pair[1], pair[2]
		}
		END { timed("TThreadEnd", "-", 0); timed("TEnd", "-", 0) }'
}

queries() {
	log '+main 0' '+query 10' kind=count '+scan 12' '-scan 20' '-query 30' \
		'+query 40' kind=sum '+scan 41' '+scan 42' '-scan 45' '-scan 81' '-query 90' '-main 100'
}

# event NAME START LENGTH [DETAIL [THREAD]], in microseconds
event() {
	printf '{"ph":"X","pid":1,"tid":%d,"name":"%s","ts":%d,"dur":%d,"args":{%s}}\n' \
		"${5:-1}" "$1" "$2" "$3" "${4:+\"detail\":\"$4\"}"
}

trace() {
	echo "{\"traceEvents\":[$(paste -sd ,)]}"
}

# fields COLUMNS ARGUMENT...: TSV less the measure, with spaces between the fields.
fields() {
	spanstat --format tsv -c "$@" | cut -f 2- | tr '\t' ' ' | sed 's/ $/ -/' >stdout
}

test_the_default_table_counts_recursion_once() {
	queries | run 0 spanstat
	expect stdout <<-'E'
		Real time: 100ms in 6 spans
		exclusive   share  total  count  median    p99  name
		     48ms  48.00%   48ms      3     8ms   40ms  scan
		     30ms  30.00%  100ms      1   100ms  100ms  main
		     22ms  22.00%   70ms      2    35ms   50ms  query
	E
	expect_empty stderr
}

test_columns_measures_order_and_limit() {
	queries >in
	fields sum,mean,sd,min,p74.9,p75,max -m switches --match ^s in
	expect stdout <<<'51 17 16.391 3 8 40 40 0 scan'
	fields total -m user,real -s total -n 1 in
	printf '%s\n' '100000000 0 main' '50000000 0 main' | expect stdout
	fields count -b path -s label in
	expect stdout <<-'E'
		1 0 main
		2 0 main > query
		1 0 main > query > kind=count > scan
		1 0 main > query > kind=sum > scan
		1 0 main > query > kind=sum > scan > scan
	E
	run 0 spanstat -n 1 -m all in
	expect_match stdout '^and 2 more rows with 52ms \(52.00%\)'
	expect_match stdout '^Context switches: 100 in'
	run 0 spanstat --format tsv --header in
	expect_equal "$(head -n 1 stdout | tr '\t' ' ')" \
		'measure count total exclusive share mean median sd min p90 p99 max estimated name'
}

test_key_values_cover_their_scope_and_those_inside() {
	queries | fields exclusive,count -m switches -k kind
	printf '%s\n' '50 3 0 sum' '30 1 0 -' '20 2 0 count' | expect stdout
	log '+main 0' k=1 '+a 1' '-a 3' k=2 '+a 4' '-a 9' '-main 20' | fields exclusive -m switches -k k
	printf '%s\n' '13 0 -' '5 0 2' '2 0 1' | expect stdout
	queries | run 0 spanstat -k knid
	expect_match stderr "no span has the key 'knid'"
}

test_arguments_are_inherited() {
	{ event Source 0 100 a.h; event Source 10 30 b.h; event Class 15 10 T; event Lex 16 2; event Lex 0 7 '' 2; } |
		trace >in
	fields exclusive -k detail in
	printf '%s\n' '70000 0 a.h' '20000 0 b.h' '10000 0 T' '7000 0 -' | expect stdout
	fields exclusive -k detail@Source in
	printf '%s\n' '70000 0 a.h' '30000 0 b.h' '7000 0 -' | expect stdout
	fields total -b name -k detail --match '^Source$' in
	printf '%s\n' '100000 0 Source a.h' '30000 0 Source b.h' | expect stdout
	fields exclusive -b thread in
	printf '%s\n' '100000 0 thread00' '7000 0 thread01' | expect stdout
	refuses "does not have the measure 'user'" spanstat -m user in
	run 0 spanstat -m all in
	expect_no_match stdout User
}

test_estimates_are_marked_in_every_format() {
	log '+main 0' '+row 1 10' '-row 3' '-main 100' '+other 100' '-other 101' >in
	run 0 spanstat -c exclusive,total,count in
	expect stdout <<-'E'
		Real time: 101ms in 3 spans
		exclusive  total  count  name
		    ~80ms  100ms      1  main
		    ~20ms  ~20ms    ~10  row
		      1ms    1ms      1  other
		~ estimated from scopes that log only every n-th call
	E
	fields count in
	printf '%s\n' '1 0 main' '10 1 row' '1 0 other' | expect stdout
	run 0 spanstat --format csv in
	expect_match stdout ',1,row$'
	expect_equal "$(spanstat --format json in | jq -c 'map(.estimated)')" '[true,true,false]'
	run 0 spanstat --format bench in
	expect_match stdout '^# estimated: BenchmarkSpans/name=row$'
	expect_no_match stdout '^#.*other'
}

test_split() {
	local at=0 length
	for length in 1 2 3 4 30 60; do
		event "f$length" $at "$length"
		at=$((at + length))
	done | trace >in
	run 0 spanstat --split in
	expect stdout <<-'E'
		Real time: 100us in 6 spans; large items have at least 16.67us
		items  total   share  median   min   max  group
		    2   90us  90.00%    45us  30us  60us  large
		    4   10us  10.00%   2.5us   1us   4us  tail
	E
	expect_equal "$(spanstat --split=3% --format json in | jq -c 'map(.items)')" '[4,2]'
	expect_equal "$(spanstat --split=1s --format json in | jq -c 'map(.items)')" '[0,6]'
	expect_equal "$(spanstat --split=1m --format json in | jq -c 'map(.items)')" '[0,6]'
}

test_split_leaves_out_the_time_without_a_key() {
	{ event a 0 100; event b 10 30 x.h; event b 50 2 y.h; } | trace >in
	run 0 spanstat -k detail --split --format json in
	expect_equal "$(jq -c 'map([.items, .total])' stdout)" '[[1,30000],[1,2000]]'
}

test_names_stay_text() {
	{ event '=1+2' 0 4; event 'a,\"b\"\nc\t' 4 3; event '-x/y z-4' 7 2; event '\u001b[2J' 9 1; } | trace >in
	run 0 spanstat --format csv -c count -n 3 in
	printf '%s\n' measure,count,estimated,name "real,1,0,'=1+2" 'real,1,0,"a,""b""' $'c\t"' \
		"real,1,0,'-x/y z-4" | expect stdout
	expect_equal "$(spanstat --format json in | jq -r '.[1].name')" $'a,"b"\nc\t'
	expect_equal "$(spanstat --format tsv in | wc -l)" 4
	run 0 spanstat in
	expect_no_match stdout $'\e'
	run 0 spanstat --format bench -c count in
	expect_match stdout '^BenchmarkSpans/name=-x%2Fy%20z%2D4 1 1 count$'
}

test_benchstat_gets_one_sample_a_run() {
	local run
	for run in 1 2 3 4 5 6; do
		log '+a 0' "-a $((10 + run))" '+a 50' "-a $((60 + run))" >old$run
		log '+a 0' "-a $((20 + run))" '+a 50' "-a $((70 + run))" >new$run
	done
	spanstat --format bench -o before old?
	spanstat --format bench new? | run 0 benchstat before -
	expect_match stdout '^Spans/name=a +13.50m.* 23.50m.*p=0.002 n=6'
	expect_match stdout 'exclusive-sec'
	spanstat --format bench -m all -c all old? | run 0 benchstat -
	expect_match stdout 'user-p99-sec'
}

test_a_directory_gives_its_traces_and_logs() {
	mkdir -p tree/sub none
	event f 0 5 | trace >tree/a.json
	event f 0 7 | trace | gzip >tree/sub/b.json.gz
	log '+g 0' '-g 1' >tree/run1
	echo '[{"file":"a.c","command":"cc a.c"}]' | tee none/x.json >tree/compile_commands.json
	touch tree/empty.json
	cp "$(command -v spanstat)" tree/program
	ln -s a.json tree/latest.json
	fields exclusive -b file tree
	printf '%s\n' '1000000 0 tree/run1' '7000 0 tree/sub/b.json.gz' '5000 0 tree/a.json' | expect stdout
	expect_equal "$(spanstat --format bench --match f -c count tree)" 'BenchmarkSpans/name=f 1 2 count'
	refuses 'none: .*no trace' spanstat none
	refuses 'x.json.*known formats' spanstat none/x.json
	head -c 60 tree/a.json >tree/cut.json
	refuses 'cut.json' spanstat tree
}

test_bad_options_and_input() {
	queries >in
	refuses "unknown column 'p101'" spanstat -c p101 in
	refuses 'add --by name' spanstat -k kind -c median in
	refuses 'needs a unit' spanstat --split=5 in
	refuses 'share or a time' spanstat --split=x% in
	refuses 'share or a time' spanstat --split=5days in
	refuses 'does not go with' spanstat --split -n 3 in
	refuses 'missing: .*No such file' spanstat in missing
	head -n 12 in >short
	refuses 'short:' spanstat short
	run 0 spanstat --skip-bad short
	expect_match stdout ' scan$'
}

test_totals_agree_with_those_of_clang() {
	local name want
	command -v "$CLANG" >/dev/null || skip "no $CLANG"
	"$CLANG" -O2 -ftime-trace -ftime-trace-granularity=0 -c -o a.o "$TESTS/../examples/make/table.c"
	spanstat --format json . >ours
	for name in ExecuteCompiler Backend InstCombinePass RunPass; do
		want=$(jq ".traceEvents[] | select(.name == \"Total $name\") | .dur" a.json)
		# Clang rounds each span to a microsecond, but adds up before rounding.
		jq -e ".[] | select(.name == \"$name\") | (.total / 1000 - $want | fabs) <= .count" ours
	done
}

test_totals_of_the_corpus() {
	local file
	need_corpus
	for file in "$CORPUS"/evobench/*.log*; do
		spanstat --format tsv -m all -c count,sum -s label "$file" | awk -F '\t' '
			{ row[$5] = ($1 == "real" ? $2 : row[$5]) "\t" sprintf("%.0f", $3 / ($1 ~ /user|system/ ? 1000 : 1)) }
			END { for (name in row) print name "\t" row[name] }' | sort >got
		tail -n +2 "${file%.log*}.totals.tsv" | cut -f 1,3- | sort | expect got
	done
}

test_an_outer_key_holds_under_many_others() {
	mapfile -t turns < <(yes $'turn=x\n+step 1\n-step 1' | head -n 3000)
	log '+main 0' kind=a '+loop 1' "${turns[@]}" kind=b '+last 1' '-last 2' '-loop 3' \
		'+after 4' '-after 5' '-main 6' >loop.log
	run 0 spanstat -b name -k kind -c count -s label --format tsv loop.log
	expect_equal "$(cut -f 2,4,5 stdout | xargs)" '1 after a 1 last b 1 loop b 1 main a 1000 step a'
}

run_tests
