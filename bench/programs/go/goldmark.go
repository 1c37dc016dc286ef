// usage: goldmark TIMES FILE...
// Prints Markdown files as HTML.
package main

import (
	"bufio"
	"log"
	"os"
	"strconv"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func main() {
	defer finishProbe()
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	for times, _ := strconv.Atoi(os.Args[1]); times > 0; times-- {
		for _, path := range os.Args[2:] {
			source, err := os.ReadFile(path)
			if err == nil {
				err = markdown.Convert(source, out)
			}
			if err != nil {
				log.Fatal(err)
			}
		}
	}
}
