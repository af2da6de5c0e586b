// Record runs the project of package recorded on each Vitest and provider, and saves the coverage in ./testdata.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func main() {
	for _, run := range recorded.Runs {
		if err := record(run); err != nil {
			log.Fatalf("%s: %v", run, err)
		}
	}
}

func record(run string) error {
	major, provider, _ := strings.Cut(run, "-")
	install, err := testenv.Install(major)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(install, "scratch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	project := fstest.MapFS{"package.json": {Data: []byte(testenv.PackageJSON)}}
	for path, text := range recorded.Project() {
		project[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, project); err != nil {
		return err
	}
	vitest := exec.CommandContext(context.Background(), "node",
		filepath.Join(install, "node_modules", "vitest", "vitest.mjs"),
		"run", "--coverage.enabled", "--coverage.provider="+provider)
	vitest.Dir = dir
	if output, err := vitest.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	coverage, err := os.ReadFile(filepath.Join(dir, "coverage", "coverage-final.json"))
	if err != nil {
		return err
	}
	relative := strings.ReplaceAll(string(coverage), filepath.ToSlash(dir)+"/", "")
	return os.WriteFile(filepath.Join("testdata", run+".json"), []byte(relative), 0o644)
}
