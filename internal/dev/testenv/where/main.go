// Command where prints the path of a development tool for the repository's scripts, and installs it if need be.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

var tools = map[string]func() (string, error){
	"chromium":      testenv.Chromium,
	"golangci-lint": testenv.GolangciLint,
	"goreleaser":    testenv.GoReleaser,
	"js-tools":      testenv.Tools,
	"node":          testenv.Node,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || tools[os.Args[1]] == nil {
		log.Fatalf("usage: where TOOL, one of %v", slices.Sorted(maps.Keys(tools)))
	}
	path, err := tools[os.Args[1]]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
