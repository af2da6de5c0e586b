package scope

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// ResolveTargets returns the real paths of targets, sorted. They must exist inside the project.
func ResolveTargets(root string, view *inputs.View, given []string) ([]string, error) {
	var targets []string
	for _, target := range given {
		absolute := fspath.From(root, filepath.FromSlash(target))
		resolved, err := fspath.Real(absolute)
		if err != nil {
			resolved = absolute
		}
		if resolved = filepath.ToSlash(resolved); !fspath.Within(root, resolved) {
			return nil, fmt.Errorf("%s lies outside the project %s: name a path inside it, or choose the project that "+
				"holds it", target, root)
		}
		if err != nil {
			return nil, noSuchTarget(root, view, fspath.Relative(root, resolved))
		}
		targets = append(targets, resolved)
	}
	slices.Sort(targets)
	return slices.Compact(targets), nil
}

func noSuchTarget(root string, view *inputs.View, target string) error {
	if strings.Contains(target, "*") {
		return fmt.Errorf("%s does not exist: a target is a file or a directory, not a glob", target)
	}
	paths := map[string]bool{}
	for _, file := range view.Files(root) {
		for name := fspath.Relative(root, file); name != "." && !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	near := suggest.Paths(target, slices.Collect(maps.Keys(paths)))
	return fmt.Errorf("%s does not exist in %s: %s", target, root,
		suggest.Or(near, "name a file or a directory, from the project's root"))
}

// IsGlob reports whether an absolute target is a glob. A name that exists is none, and neither is one with brackets
// alone, which routes such as [id].ts have.
func IsGlob(target string) bool { return strings.ContainsAny(target, "*?{") && !fspath.Exists(target) }

// ExpandGlobs replaces each glob among the absolute targets by the test files that it matches, or whose
// folders it matches.
func ExpandGlobs(root string, targets, tests []string) ([]string, error) {
	names := sets.Map(tests, func(test string) string { return fspath.Relative(root, test) })
	var expanded []string
	for _, target := range targets {
		if !IsGlob(target) {
			expanded = append(expanded, target)
			continue
		}
		glob := fspath.Relative(root, target)
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%s is not a valid glob: close each bracket and brace", glob)
		}
		before := len(expanded)
		for i, name := range names {
			if doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name) {
				expanded = append(expanded, tests[i])
			}
		}
		if len(expanded) == before {
			return nil, fmt.Errorf("the glob %s matches none of the config's test files: %s", glob,
				suggest.Or(suggest.Closest(glob, names), "add one, or check the config's `include`"))
		}
	}
	return expanded, nil
}

// TargetOf returns the innermost of the sorted targets that holds a file, or "".
func TargetOf(targets []string, file string) string {
	for _, target := range slices.Backward(targets) {
		if fspath.Within(target, file) {
			return target
		}
	}
	return ""
}

// FilesUnder returns the files that the targets are or hold.
func FilesUnder(view *inputs.View, targets []string) []string {
	var files []string
	for _, target := range targets {
		if fspath.IsDir(target) {
			files = append(files, view.Files(target)...)
		} else {
			files = append(files, target)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
