# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# Go's compiler, recorded on the standard library and timed on two packages of the linker and assembler.
# shellcheck source=bench/programs/go/common.sh
. "$recipes/go/common.sh"
train='while read -r arguments; do BUILD/program $arguments; done <train.list'
timed='while read -r arguments; do BUILD/program $arguments; cksum <out.a; done <timed.list'

# The compiler's arguments for each package that needs no other tool.
list_arguments() {
	"$go" list -f '{{if and .GoFiles (not .SFiles) (not .EmbedFiles) (not .CgoFiles) (not .ImportMap) -}}
		-std -importcfg importcfg -o out.a -p {{.ImportPath}}{{range .GoFiles}} {{$.Dir}}/{{.}}{{end}}{{end}}' "$@" |
		grep -v ' -p unsafe '
}

prepare() {
	local packages=(cmd/link/internal/loader cmd/internal/obj/x86)
	"$go" list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}' \
		std "${packages[@]}" >importcfg
	list_arguments std >train.list
	list_arguments "${packages[@]}" >timed.list
}

build() {
	build_command compile main.go 'base.Exit(0)'
}
