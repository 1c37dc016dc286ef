# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# mawk, from many files by its own configure script and Makefile.
package=mawk
train="for _ in 1 2 3; do BUILD/program -f '$recipes/mawk-train.awk' train.log; done"
timed="BUILD/program -f '$recipes/mawk-timed.awk' timed.json"

prepare() {
	awk -v format=log -v seed=1 -v count=200000 -f "$recipes/records.awk" >train.log
	awk -v format=json -v seed=2 -v count=60000 -f "$recipes/records.awk" >timed.json
	mkdir -p configured
	(cd configured && "$src/configure")
}

build() {
	cp ../configured/{Makefile,config.h} .
	MAKEFLAGS='' make CC="$cc" CFLAGS="${flags[*]}" LDFLAGS= BUILD_CC=cc BUILD_CFLAGS= BUILD_LDFLAGS= mawk
	ln mawk program
}

check() {
	MAKEFLAGS='' make -o mawk check
}
