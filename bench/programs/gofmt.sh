# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# gofmt, recorded on the sources of Go's commands and timed on those of its package net.
# shellcheck source=bench/programs/go/common.sh
. "$recipes/go/common.sh"
train='for _ in 1 2 3 4 5; do xargs BUILD/program <train.list; done'
timed='xargs BUILD/program <timed.list'

prepare() {
	find "$goroot/src/cmd" -name testdata -prune -o -name '*.go' -print | sort >train.list
	find "$goroot/src/net" -name testdata -prune -o -name '*.go' -print | sort >timed.list
}

build() {
	build_command gofmt gofmt.go 'os.Exit(s.GetExitCode())'
}
