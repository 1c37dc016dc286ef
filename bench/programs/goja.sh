# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# goja, a JavaScript interpreter in Go.
# shellcheck source=bench/programs/go/common.sh
. "$recipes/go/common.sh"
train="BUILD/program '$recipes/go/train.js'"
timed="BUILD/program '$recipes/go/timed.js'"

prepare() {
	add_library github.com/dop251/goja golang-github-dop251-goja
	add_library github.com/dlclark/regexp2 golang-github-dlclark-regexp2
	add_library github.com/go-sourcemap/sourcemap golang-gopkg-sourcemap.v1
	add_library golang.org/x/text golang-golang-x-text
}

build() {
	build_driver
}
