# shellcheck shell=bash disable=SC2034,SC2154 # bench/inline sets and reads the variables
# The demo's decoder. Hot loops and cold header parsers share its bit and byte readers.
drivers=("$here/../examples/demo/decode.c")
train='BUILD/program 120 train.png train.jpg'
timed='BUILD/program 12 timed.png timed.jpg'

prepare() {
	"$clang" -O2 -o paint "$here/../examples/demo/paint.c" -lm
	./paint 3 train.png train.jpg
	./paint 11 timed.png timed.jpg
}

build() {
	"$cc" "${flags[@]}" -o program "${drivers[@]}" -lm
}
