# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# SQLite's amalgamation, recorded under its speedtest1 and timed under a driver of ours.
package=sqlite3
ages=true
drivers=("$recipes/sqlrun.c")
recorded=speedtest1
train='BUILD/speedtest1 --memdb --size 100; BUILD/speedtest1 --memdb --size 30 --testset cte,orm,fp'
timed="BUILD/program \"\$(<'$recipes/sqlite-timed.sql')\""

prepare() {
	[[ -f $src/sqlite3.c ]] || (cd "$src" && ./configure --disable-tcl && make sqlite3.c)
}

build() {
	"$cc" "${flags[@]}" -c "$src/sqlite3.c"
	"$cc" "${flags[@]}" -I"$src" -o program "${drivers[@]}" sqlite3.o -lm
}

link_trainer() {
	[[ -f speedtest1 ]] ||
		"$cc" "${flags[@]}" "$@" -O2 -I"$src" -o speedtest1 "$src/test/speedtest1.c" sqlite3.o -lm
}

# The Tcl tests need a build of their own, but the stored regression cases take any.
check() {
	"$cc" -w -I"$src" -I"$src/ext/recover" -DSQLITE_OSS_FUZZ -DSQLITE_CORE -o fuzzcheck \
		"$src"/test/{fuzzcheck,ossfuzz,fuzzinvariants,vt02}.c \
		"$src"/ext/recover/{dbdata,sqlite3recover}.c sqlite3.o -lm
	./fuzzcheck "$src"/test/fuzzdata[12].db
}
