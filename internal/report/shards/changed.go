package shards

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// ClassifyChange finds the changed source that the merged files lack, and the changed files that the default
// excludes leave out. With no Vitest to ask what is source, the names decide. Both results are sorted.
func (c Checkout) ClassifyChange(change *gitdiff.Change, files []*istanbul.File) (unmeasured, excluded []string) {
	for _, changed := range change.Files {
		name := changed.Path
		_, measured := slices.BinarySearchFunc(files, name, func(f *istanbul.File, name string) int {
			return cmp.Compare(f.Path, name)
		})
		listed := filekind.Listed{AsSetUp: !measured && servesTests(name)}
		switch {
		case !changed.HasLines() || filekind.GlobFor(c.Exclude, name) != "":
		case !measured && (!filekind.IsCode(name) || filekind.IsTest(name) || c.isTooling(name)):
		case !c.NoDefaultExcludes && filekind.DefaultExclude(name, listed) != "":
			excluded = append(excluded, name)
		case !measured:
			unmeasured = append(unmeasured, name)
		}
	}
	return unmeasured, excluded
}

// servesTests stands in for the config's lists of test and set-up files.
func servesTests(file string) bool {
	globs := []string{"**/{test,tests,__tests__}", "**/{setupTests,test-setup,*.setup,*.bench}.*"}
	return filekind.GlobFor(globs, file) != ""
}

// isTooling matches what lies outside the project, and its dot files, type declarations and tools' configs.
// Away from a package.json, a name such as app.config.ts is source.
func (c Checkout) isTooling(file string) bool {
	folder, name := path.Split(file)
	tool, _, _ := strings.Cut(name, ".")
	mark := filekind.Mark(name)
	return strings.HasPrefix(folder, ".") || tool == "" || mark == ".d" ||
		mark != "" && (tool == "vite" || tool == "vitest") ||
		mark == ".config" && (folder == "" || fspath.IsFile(filepath.Join(c.Root, folder, "package.json")))
}
