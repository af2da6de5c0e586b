package analysis

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

const mostSuggestions = 3

// resolveTargets returns the real paths of targets, which must exist inside the project.
func (s *session) resolveTargets(given []string) ([]string, error) {
	var targets []string
	for _, target := range given {
		absolute := filepath.FromSlash(target)
		if !filepath.IsAbs(absolute) {
			absolute = filepath.Join(s.root, absolute)
		}
		resolved, err := filepath.EvalSymlinks(absolute)
		if err != nil {
			resolved = filepath.Clean(absolute)
		}
		if resolved = filepath.ToSlash(resolved); !inputs.Within(s.root, resolved) {
			return nil, fmt.Errorf("%s lies outside the project %s: name a path inside it, or choose the project that holds it", target, s.root)
		}
		if err != nil {
			return nil, s.noSuchTarget(s.relative(resolved))
		}
		targets = append(targets, resolved)
	}
	slices.Sort(targets)
	return slices.Compact(targets), nil
}

func (s *session) noSuchTarget(target string) error {
	if strings.Contains(target, "*") {
		return fmt.Errorf("%s does not exist: a target is a file or a directory, not a glob", target)
	}
	paths := map[string]bool{}
	for _, file := range s.view.Files(s.root) {
		for name := s.relative(file); name != "." && !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	var known []string
	for name := range paths {
		known = append(known, name)
	}
	return fmt.Errorf("%s does not exist in %s: %s", target, s.root, suggest(nearPaths(target, known), "name a file or a directory, from the project's root"))
}

// suggest offers near matches or, if there are none, gives the advice.
func suggest(near []string, advice string) string {
	if len(near) == 0 {
		return advice
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// nearPaths returns the paths that are a few slips from the wanted one, or have its name in another directory.
func nearPaths(wanted string, known []string) []string {
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	return nearest(known, func(name string) (int, bool) {
		distance := editDistance(wanted, name)
		return distance, distance <= 2+len(wanted)/10 || editDistance(stem(wanted), stem(name)) <= len(stem(wanted))/6
	})
}

func editDistance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}

// nearest returns the few closest of the names that are near enough.
func nearest(names []string, measure func(string) (distance int, nearEnough bool)) []string {
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		if _, seen := distances[name]; !seen {
			if distance, ok := measure(name); ok {
				distances[name], near = distance, append(near, name)
			}
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	return near[:min(len(near), mostSuggestions)]
}

// targetOf returns the innermost of the sorted targets that holds a file, or "".
func targetOf(targets []string, file string) string {
	for _, target := range slices.Backward(targets) {
		if inputs.Within(target, file) {
			return target
		}
	}
	return ""
}

// filesUnder returns the files that the targets are or hold.
func (s *session) filesUnder(targets []string) []string {
	var files []string
	for _, target := range targets {
		if fspath.IsDir(target) {
			files = append(files, s.view.Files(target)...)
		} else {
			files = append(files, target)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *session) relativeAll(files []string) []string {
	var names []string
	for _, file := range files {
		names = append(names, s.relative(file))
	}
	return names
}
