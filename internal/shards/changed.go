package shards

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/outline"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// ChangedSource returns the changed files that are source, as far as their names tell: no Vitest is there to ask.
// Those that the reports hold are source whatever their name. The result is sorted.
func ChangedSource(change *gitdiff.Change, files []*istanbul.File) (measured, unmeasured []string) {
	for _, changed := range change.Files {
		_, found := slices.BinarySearchFunc(files, changed.Path, func(f *istanbul.File, path string) int { return cmp.Compare(f.Path, path) })
		switch {
		case !changed.HasLines():
		case found:
			measured = append(measured, changed.Path)
		case outline.IsCode(changed.Path) && !isTooling(changed.Path):
			unmeasured = append(unmeasured, changed.Path)
		}
	}
	return measured, unmeasured
}

// isTooling matches what lies outside the project, and its dot files, type declarations and tools' configs.
// Deeper down, a name such as app.config.ts is source.
func isTooling(file string) bool {
	folder, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	tool, _, qualified := strings.Cut(name, ".")
	return strings.HasPrefix(folder, ".") || tool == "" || strings.HasSuffix(name, ".d") ||
		qualified && (tool == "vite" || tool == "vitest") || folder == "" && strings.HasSuffix(name, ".config")
}

// IsTest matches a test file.
func IsTest(file string) bool {
	return doublestar.MatchUnvalidated("**/*.{test,spec,bench,test-d,spec-d}.*", file)
}

// IsTestSupport matches the default excludes.
func IsTestSupport(file string) bool {
	return IsTest(file) || doublestar.MatchUnvalidated("{**/*.stories.*,**/{test,tests,__tests__,e2e,mocks,__mocks__,test-utils}/**}", file)
}
