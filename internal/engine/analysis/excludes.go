package analysis

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
)

// excludes are the rules that leave files out, beside the config's.
type excludes struct {
	globs      []string
	useDefault bool
	// listed and support are the config's test files, and its set-up and config files.
	listed, support map[string]bool
}

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("the exclude pattern %q is malformed: close its brackets and braces, or put a backslash before them", glob)
		}
	}
	return nil
}

// isTest reports whether a file is nothing but tests, as against source with tests inside it.
func (e *excludes) isTest(file string) bool {
	if filekind.IsTest(file) {
		return true
	}
	if !e.listed[file] {
		return false
	}
	text, _ := os.ReadFile(file) // One that cannot be read fails when it runs.
	return !bytes.Contains(text, []byte("import.meta.vitest"))
}

// defaultFor returns the default that leaves a file out. It judges the part of the path below the target alone.
func (e *excludes) defaultFor(file, target string) string {
	if !e.useDefault || file == target {
		return ""
	}
	if dir := filekind.HelperFolder(strings.TrimPrefix(file, target+"/")); dir != "" {
		return dir + " directories"
	}
	switch {
	case e.isTest(file):
		return "tests"
	case filekind.IsStory(file):
		return "stories"
	case e.support[file]:
		return "set-up and config files"
	default:
		return ""
	}
}
