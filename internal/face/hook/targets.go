package hook

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// maxEntries bounds the search for a filter's files, so that the hook stays quick in a large project.
const maxEntries = 50_000

// findTargets turns Vitest's filters into the tools' targets. It fails unless those stand for the same tests.
func (q question) findTargets(globs []string) (targets []string, ok bool) {
	var paths []string
	switch {
	case q.verb == "related":
		paths = sets.Map(q.filters, func(file string) string { return fspath.Resolve(q.locate(file)) })
		if slices.ContainsFunc(paths, func(file string) bool { return !fspath.IsFile(file) }) {
			return nil, false
		}
	case len(q.filters) == 0 || slices.Equal(q.filters, []string{"."}):
		paths = []string{q.dir}
	default:
		files := codeUnder(q.dir)
		for _, filter := range q.filters {
			matched := q.applyFilter(filter, files)
			if matched == nil {
				return nil, false
			}
			paths = append(paths, matched...)
		}
		paths = withGlobs(paths, globs)
	}
	for _, each := range paths {
		target, ok := q.relative(each)
		// Given a file both with and without a line, Vitest runs only that line's test.
		if file, line := fspath.SplitLine(each); !ok || line > 0 && slices.Contains(paths, file) {
			return nil, false
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, len(targets) > 0
}

func (q question) relative(file string) (target string, ok bool) {
	target, err := filepath.Rel(q.root, file)
	name, _ := fspath.SplitLine(target)
	return filepath.ToSlash(target), err == nil && filepath.IsLocal(name)
}

// applyFilter matches files as Vitest does: by a part of the path, in any case. So "src/cart" stands for that directory
// and for src/cart.test.ts too. It returns absolute paths, or nil if the config would have to be read to know them.
func (q question) applyFilter(filter string, files []string) (paths []string) {
	filter, line := fspath.SplitLine(nativePath(filter, runtime.GOOS))
	location := fspath.Resolve(q.locate(filter))
	named := fspath.Relative(q.dir, location)
	if line > 0 {
		if !slices.Contains(files, named) || !filekind.IsTest(named) {
			return nil
		}
		return []string{location + ":" + strconv.Itoa(line)}
	}
	part := named
	if strings.HasSuffix(filter, "/") {
		part += "/"
	}
	for _, file := range files {
		switch {
		case !strings.Contains(strings.ToLower(file), strings.ToLower(part)):
		case fspath.Within(named, file) && filekind.IsTest(file):
			if !slices.Contains(paths, location) {
				paths = append(paths, location)
			}
		case fspath.Within(named, path.Dir(file)):
		case dependsOnConfig(file):
			return nil
		case filekind.IsTest(file):
			paths = append(paths, filepath.Join(q.dir, file))
		}
	}
	return paths
}

// dependsOnConfig tells whether a file's name leaves open if Vitest takes it for a test: it is named as one but lies
// where configs often exclude, or the other way round.
func dependsOnConfig(file string) bool {
	folders := []string{"test", "tests", "__tests__", "spec"}
	if filekind.IsTest(file) {
		folders = []string{"dist", "build", "e2e", "cypress", "playwright", "bench", "benchmarks", "examples", "fixtures"}
	}
	return strings.HasSuffix(filekind.Mark(file), "-d") ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(f string) bool { return slices.Contains(folders, f) })
}

// codeUnder returns the scripts in a directory, or nil if it cannot search all of it.
func codeUnder(dir string) (files []string) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil || entries > maxEntries:
			files = nil
			return fs.SkipAll
		case entry.IsDir() && name != "." && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.IsDir() && filekind.IsCode(name):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// withGlobs puts a pattern back in place of the files that the shell made of it, if all of them are among the paths.
func withGlobs(paths, globs []string) []string {
	for _, glob := range globs {
		if strings.Contains(glob, "**") { // which reaches further for the tools than for Bash
			continue
		}
		matches, _ := doublestar.FilepathGlob(glob) // a bad pattern matches nothing
		if len(matches) > 1 && allIn(matches, paths...) && !slices.ContainsFunc(matches, fspath.IsDir) {
			paths = append(slices.DeleteFunc(paths, func(each string) bool { return slices.Contains(matches, each) }), glob)
		}
	}
	return paths
}
