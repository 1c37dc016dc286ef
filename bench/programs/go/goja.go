// Runs a JavaScript file and prints its last value.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/dop251/goja"
)

func main() {
	defer finishProbe()
	source, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	value, err := goja.New().RunString(string(source))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
}
