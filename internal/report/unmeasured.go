package report

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
)

// Excludes say which files are not source, where no Vitest config does.
type Excludes struct {
	Globs      []string
	NoDefaults bool
}

// ClassifyUnmeasured takes changed files, sorted by path, that no Vitest can be asked about, so that their names
// decide. It adds the source that Files lacks to Unmeasured, and what the default excludes leave out to
// DefaultExcluded.
func (m *Measurement) ClassifyUnmeasured(files []gitdiff.File, excludes Excludes) {
	for _, changed := range files {
		name := changed.Path
		_, measured := slices.BinarySearchFunc(m.Files, name, byPath)
		listed := filekind.Listed{AsSetUp: !measured && servesTests(name)}
		switch {
		case !changed.HasLines() || filekind.GlobFor(excludes.Globs, name) != "":
		case !measured && (!filekind.IsCode(name) || filekind.IsTest(name) || m.isTooling(name)):
		case !excludes.NoDefaults && filekind.DefaultExclude(name, listed) != "":
			m.DefaultExcluded = append(m.DefaultExcluded, name)
		case !measured:
			m.Unmeasured = append(m.Unmeasured, name)
		}
	}
}

// servesTests stands in for the config's lists of test and set-up files.
func servesTests(file string) bool {
	globs := []string{"**/{test,tests,__tests__}", "**/{setupTests,test-setup,*.setup,*.bench}.*"}
	return filekind.GlobFor(globs, file) != ""
}

// isTooling matches what lies outside the project, and its dot files, type declarations and tools' configs.
// Away from a package.json, a name such as app.config.ts is source.
func (m *Measurement) isTooling(file string) bool {
	folder, name := path.Split(file)
	tool, _, _ := strings.Cut(name, ".")
	mark := filekind.Mark(name)
	return strings.HasPrefix(folder, ".") || tool == "" || mark == ".d" ||
		mark != "" && (tool == "vite" || tool == "vitest") ||
		mark == ".config" && (folder == "" || fspath.IsFile(filepath.Join(m.Root, folder, "package.json")))
}
