# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# GopherLua, a Lua interpreter in Go.
# shellcheck source=bench/programs/go/common.sh
. "$recipes/go/common.sh"
train="BUILD/program '$recipes/go/train.lua'"
timed="BUILD/program '$recipes/go/timed.lua'"

prepare() {
	add_library github.com/yuin/gopher-lua golang-github-yuin-gopher-lua
}

build() {
	build_driver
}
