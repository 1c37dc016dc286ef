# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# goldmark, recorded on the Markdown files of the Go tree and timed on its own and GopherLua's documents.
# shellcheck source=bench/programs/go/common.sh
. "$recipes/go/common.sh"
train='xargs BUILD/program 1500 <train.list'
timed='BUILD/program 250 gopath/src/github.com/yuin/*/README.*'

prepare() {
	add_library github.com/yuin/goldmark golang-github-yuin-goldmark
	add_library github.com/yuin/gopher-lua golang-github-yuin-gopher-lua
	find "$goroot/" -name '*.md' | sort >train.list
}

build() {
	build_driver
}
