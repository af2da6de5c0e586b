// Package scope decides which files a question measures.
package scope

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// ErrNoSource is said of a target, and follows its name.
var ErrNoSource = errors.New("holds no source to measure")

// Request names the files of a question. With neither targets nor a change, it is about the whole project.
type Request struct {
	Targets []string
	// IsChange takes Changed in the place of the files under the targets.
	IsChange bool
	Changed  []string
	// Tests are the config's test files.
	Tests []string
	// Exclude, unless nil, replaces the config's coverage.exclude.
	Exclude           []string
	NoDefaultExcludes bool
	// ExcludeFrom is the folder at which the globs of Exclude start.
	ExcludeFrom string
	// IsForeign, unless nil, tells the files of other packages, which are never measured.
	IsForeign func(file string) bool
}

// Scope is the files that a question reports on.
type Scope struct {
	*Matcher
	// Whole is set for a question about the whole project, whose files are those that Vitest would report.
	Whole bool
	// Files are the source files of a target or a change.
	Files map[string]bool
	// Untested are reported even if no test loads them.
	Untested        []string
	DefaultExcluded []string
}

// Find returns the scope of a request.
func Find(t *turn.Turn, request Request) (*Scope, error) {
	matcher, err := NewMatcher(t, request)
	if err != nil {
		return nil, err
	}
	s := &Scope{Matcher: matcher, Files: map[string]bool{}}
	switch {
	case request.IsChange:
		return s, s.takeChanged(request.Changed, request.Targets)
	case len(request.Targets) > 0:
		return s, s.takeTargets(request.Targets)
	default:
		return s, s.takeWholeProject()
	}
}

// None returns a scope with no file and no threshold.
func None() *Scope { return &Scope{Matcher: &Matcher{known: &ledger.Sources{}}} }

// Selection is what the provider must measure: the scope, and the built files that map to it.
func (s *Scope) Selection(built []string) vitest.Selection {
	return vitest.Selection{Files: slices.AppendSeq(built, maps.Keys(s.Files)), All: s.Whole, OwnExclude: s.ownExclude}
}

func (s *Scope) takeWholeProject() error {
	s.Whole = true
	if s.turn.Config().Coverage.ReportsUntested {
		found, err := s.Search()
		if err != nil {
			return err
		}
		s.Untested = sets.Filter(found, func(file string) bool { return !s.leftOut(file) })
	}
	return s.Ask(s.Untested)
}

// take adds those of the files that are source. Named files count even if Vitest's search would pass them by.
func (s *Scope) take(files, targets []string, isNamed func(file string) bool) error {
	if err := s.Ask(files); err != nil {
		return err
	}
	files = sets.Filter(files, s.Admits)
	needsSearch := func(file string) bool { return !isNamed(file) || !filekind.IsCode(file) }
	var found map[string]bool
	if len(s.turn.Config().Coverage.Include) > 0 && slices.ContainsFunc(files, needsSearch) {
		list, err := s.Search()
		if err != nil {
			return err
		}
		found = sets.Of(list)
	}
	// On Vitest 4 an include admits more than its search finds. Where it finds nothing at all, admission decides.
	searchDecides := slices.ContainsFunc(files, func(file string) bool { return found[file] })
	for _, file := range files {
		switch {
		case !filekind.IsCode(file) && !found[file]:
		// Of two folders above one file, the inner sorts last.
		case s.defaultFor(file, max(TargetOf(targets, file), s.turn.Root)) != "":
			s.DefaultExcluded = append(s.DefaultExcluded, file)
		default:
			s.Files[file] = true
			if found[file] || isNamed(file) || (!searchDecides && fspath.Within(s.turn.Root, file)) {
				s.Untested = append(s.Untested, file)
			}
		}
	}
	return nil
}

func (s *Scope) takeTargets(targets []string) error {
	for _, target := range targets {
		if !fspath.IsDir(target) && s.isTest(target) {
			return s.refuseTestAsTarget(target)
		}
	}
	files := FilesUnder(s.turn.View(), targets)
	if err := s.take(files, targets, func(file string) bool { return slices.Contains(targets, file) }); err != nil {
		return err
	}
	for _, target := range targets {
		under := sets.Filter(files, func(file string) bool { return fspath.Within(target, file) })
		if !slices.ContainsFunc(under, func(file string) bool { return s.Files[file] }) {
			reason := s.whyNoSource(target, sets.Filter(under, filekind.IsCode))
			return fmt.Errorf("%s %w: %s", s.turn.Relative(target), ErrNoSource, reason)
		}
	}
	return nil
}

// takeChanged counts a file outside the root only as Vitest would: if the config allows it, and a test loads it or the
// search finds it.
func (s *Scope) takeChanged(changed, targets []string) error {
	inRoot := func(file string) bool { return fspath.Within(s.turn.Root, file) }
	files := sets.Filter(changed, func(file string) bool {
		return (inRoot(file) || s.turn.Config().Coverage.AllowExternal) &&
			!strings.Contains(s.turn.Relative(file), "node_modules/") && fspath.IsFile(file)
	})
	slices.Sort(files)
	return s.take(slices.Compact(files), targets, inRoot)
}
