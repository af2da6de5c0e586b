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

var programs = map[string]func() (string, error){
	"chromium":      testenv.Chromium,
	"golangci-lint": testenv.GolangciLint,
	"goreleaser":    testenv.GoReleaser,
	"node":          testenv.Node,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatalf("usage: where NAME, one of %v or a folder of testenv/installs", slices.Sorted(maps.Keys(programs)))
	}
	find := programs[os.Args[1]]
	if find == nil {
		find = func() (string, error) { return testenv.Install(os.Args[1]) }
	}
	path, err := find()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
