package hook

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// maxEntries bounds the search for a filter's files, so that the hook stays quick in a large project.
const maxEntries = 10_000

// findTargets turns Vitest's filters, given in dir, into the tools' targets: paths relative to root.
func findTargets(r request, dir, root string) ([]string, bool) {
	filters := r.filters
	if len(filters) == 0 {
		filters = []string{"."}
	}
	var targets []string
	for _, filter := range filters {
		files := []string{fspath.From(dir, filter)}
		if !fspath.Exists(files[0]) {
			if files = testFilesMatching(filter, dir); files == nil || r.verb == "related" {
				return nil, false
			}
		}
		for _, file := range files {
			target, err := filepath.Rel(root, file)
			if err != nil || !filepath.IsLocal(target) {
				return nil, false
			}
			if target = filepath.ToSlash(target); !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets, len(r.filters) > 0 || r.verb != "related"
}

// testFilesMatching applies a filter as Vitest does: as a part of the path, in any case.
// It returns nil if it cannot search all of dir.
func testFilesMatching(filter, dir string) []string {
	var files []string
	filter = strings.ToLower(strings.TrimPrefix(filter, "./"))
	entries := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil || entries > maxEntries:
			files = nil
			return fs.SkipAll
		case entry.IsDir() && name != "." && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.IsDir() && withoutTestInfix(name) != name && strings.Contains(strings.ToLower(name), filter):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files
}

// withoutTestInfix turns a/b.test.ts into a/b.ts.
func withoutTestInfix(name string) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	if infix := path.Ext(stem); (infix == ".test" || infix == ".spec") && strings.ContainsAny(extension, "jt") {
		return strings.TrimSuffix(stem, infix) + extension
	}
	return name
}

// sourceOf returns the source whose coverage is meant by a run of target. For tests, that is the path of the
// same name beside them or in src.
func sourceOf(target, root string) (string, bool) {
	parts := strings.Split(withoutTestInfix(target), "/")
	candidates := []string{path.Join(parts...)}
	holdsTests := func(part string) bool { return allIn([]string{part}, "test", "tests", "__tests__", "spec") }
	if i := slices.IndexFunc(parts, holdsTests); i >= 0 {
		before, after := path.Join(parts[:i]...), path.Join(parts[i+1:]...)
		candidates = []string{path.Join(before, "src", after), path.Join(".", before, after)}
	}
	for _, source := range candidates {
		if fspath.Exists(filepath.Join(root, source)) {
			return source, true
		}
	}
	return "", false
}
