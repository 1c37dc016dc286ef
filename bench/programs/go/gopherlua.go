// Runs a Lua script.
package main

import (
	"log"
	"os"

	lua "github.com/yuin/gopher-lua"
)

func main() {
	defer finishProbe()
	if err := lua.NewState().DoFile(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
