package analysis

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	codeExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".astro", ".marko"}
	// helperDirs hold code that serves the tests.
	helperDirs = []string{".storybook", "e2e", "mocks", "__mocks__", "test-utils"}
	testMarks  = []string{".test", ".spec", ".test-d", ".spec-d"}
	storyMarks = []string{".stories", ".story"}
)

func isCode(file string) bool { return slices.Contains(codeExtensions, path.Ext(file)) }

// markOf returns the ".test" of "cart.test.ts".
func markOf(file string) string { return path.Ext(strings.TrimSuffix(file, path.Ext(file))) }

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

// globFor returns the first glob that matches the relative path, or a directory on it.
func (e *excludes) globFor(name string) string {
	for _, glob := range e.globs {
		pattern := strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name) {
			return glob
		}
	}
	return ""
}

// isTest reports whether a file is nothing but tests, as against source with tests inside it.
func (e *excludes) isTest(file string) bool {
	if slices.Contains(testMarks, markOf(file)) {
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
	for dir := range strings.SplitSeq(path.Dir(strings.TrimPrefix(file, target+"/")), "/") {
		if slices.Contains(helperDirs, dir) {
			return dir + " directories"
		}
	}
	switch {
	case e.isTest(file):
		return "tests"
	case slices.Contains(storyMarks, markOf(file)):
		return "stories"
	case e.support[file]:
		return "set-up and config files"
	default:
		return ""
	}
}
