# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# What the recipes of the Go programs share.
language=go
goroot=$("$go" env GOROOT)

# build_command NAME FILE EXIT: builds cmd/NAME, with the probe finished before the line EXIT of FILE.
build_command() {
	local directory=$goroot/src/cmd/$1
	sed "s/^\t$3\$/\tfinishProbe(); &/" "$directory/$2" >main.go
	jq -n --arg from "$directory/$2" --arg main "$PWD/main.go" --arg added "$directory/probe.go" \
		--arg probe "$recipes/go/probe.go" '{Replace: {($from): $main, ($added): $probe}}' >overlay.json
	"$go" build -overlay=overlay.json "${flags[@]}" -o program "cmd/$1"
}

# add_library IMPORT-PATH DEBIAN-SOURCE-PACKAGE
add_library() {
	(cd "$work/src" && flock . "$recipes/fetch" "$2")
	mkdir -p "gopath/src/$1"
	cp -R "$work/src/$2/." "gopath/src/$1"
}

build_driver() {
	GO111MODULE=off GOPATH=$(realpath ../gopath) "$go" build "${flags[@]}" -o program \
		"$recipes"/go/{"$name",probe}.go
}
